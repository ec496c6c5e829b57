"""A first start creates the tables as they are now. It must end where the migrations would."""

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

_TRIGGERS = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
}
_PARTIAL_INDEXES = {
    "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql LIKE '% WHERE %'",
    "postgresql": "SELECT indexdef FROM pg_indexes WHERE indexdef ~ 'public.* WHERE '",
}
_RULE = ("columns", "primary_key", "unique", "foreign_key", "check", "index")


def schema():
    """For `server.call`. Without the names that each database makes up for a constraint."""
    look = connection.introspection
    with connection.cursor() as cursor:
        lines = [f"applied {each}" for each in MigrationRecorder(connection).applied_migrations()]
        # Django's own migration gives this unused table a wider id than its model does.
        for table in set(look.table_names()) - {"auth_group_permissions"}:
            for column in look.get_table_description(cursor, table):
                lines.append(f"{table} {column.name} {column.type_code} {column.null_ok}")
            for rule in look.get_constraints(cursor, table).values():
                lines.append(f"{table} {[rule[key] for key in _RULE]}")
        for query in (_TRIGGERS, _PARTIAL_INDEXES):
            cursor.execute(query[connection.vendor])
            lines += [row[0] for row in cursor.fetchall()]
    return sorted(set(lines))


@pytest.mark.django_db
def test_a_new_database_has_the_schema_that_the_migrations_make(server):
    created = server.call("tests.config.test_migrating.schema")
    assert set(created) == set(schema())
