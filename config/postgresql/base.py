from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        """By statement, since poolers refuse settings that are sent while connecting."""
        super().init_connection_state()
        if timeout := self.settings_dict.get("IDLE_IN_TRANSACTION_TIMEOUT"):
            self.connection.execute(
                "SELECT set_config('idle_in_transaction_session_timeout', %s, false)", [timeout]
            )
