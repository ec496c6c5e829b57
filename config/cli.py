"""The `signalbox-server` entry point."""

import os

from django.core.management import ManagementUtility, get_commands, load_command_class


class _Commands(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        """Only our own. Django's still work, but would bury them."""
        names = sorted(name for name, app in get_commands().items() if app == "config")
        if commands_only:
            return "\n".join(names)
        lines = [f"  {name:<15}{load_command_class('config', name).help}" for name in names]
        usage = f"Usage: {self.prog_name} COMMAND [--help]"
        return "\n".join([usage, "", *lines])


def main() -> None:
    # Not a default: another project's settings may be named in this shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    _Commands().execute()
