import pytest
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction

from accounts.models import Event
from core.transactions import execute_each


@pytest.mark.parametrize(
    "statement", ["UPDATE accounts_event SET verb = 'other'", "DELETE FROM accounts_event"]
)
def test_the_database_refuses_to_change_or_remove_an_event(brain, statement):
    before = list(Event.objects.order_by("id").values())

    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
        connection.cursor().execute(statement)

    assert before
    assert list(Event.objects.order_by("id").values()) == before


@pytest.mark.django_db(transaction=True)
def test_emptying_the_table_in_one_stroke_is_refused_too(brain):
    emptying = connection.ops.sql_flush(no_style(), [Event._meta.db_table], allow_cascade=True)

    with pytest.raises(IntegrityError, match="append-only"):
        execute_each(emptying)
