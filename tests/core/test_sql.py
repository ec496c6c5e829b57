from decimal import Decimal
from uuid import uuid4

import pytest
from django.db import DatabaseError, connection
from django.test.utils import CaptureQueriesContext

from core.sql import Select, insert_together
from workflows.models import Headline, Run, Workflow

RUN_AND_HEADLINE = Select(
    """FROM workflows_run AS run LEFT JOIN workflows_headline AS headline ON run_id = run.id
    WHERE run.id = %s""",
    run=Run,
    headline=Headline,
    defer=["input"],
)


def values_of(record):
    return {field.name: getattr(record, field.attname) for field in record._meta.fields}


def test_plain_sql_writes_and_reads_what_the_orm_does(brain):
    workflow = Workflow(brain=brain, code="it's 100%s")
    run = Run(
        brain=brain,
        workflow=workflow,
        input="'; -- \\ %(x)s",
        notes=["é", {"deep": None}],
        cost=Decimal("0.000125"),
        cancelled=True,
    )

    insert_together(workflow, run)

    [[read, headline]] = RUN_AND_HEADLINE.rows(run.id.hex)
    assert (read.get_deferred_fields(), headline) == ({"input"}, None)
    assert values_of(read) == values_of(Run.objects.get()) == values_of(run)
    assert Workflow.objects.get().code == "it's 100%s"


@pytest.mark.parametrize(
    ("method", "path", "body", "most"),
    [
        ("post", "/runs", {"workflowCode": "agent"}, {"postgresql": 4, "sqlite": 6}),
        ("put", "/runs/{id}/grading", {"grading": 50}, {"postgresql": 6, "sqlite": 8}),
        ("get", "/workflows/agent/grading", None, {"postgresql": 4, "sqlite": 4}),
    ],
)
def test_the_commonest_calls_take_few_statements(api, method, path, body, most):
    run = api.post("/runs", {"workflowCode": "agent"}).json()

    with CaptureQueriesContext(connection) as statements:
        assert getattr(api, method)(path.format(**run), body).status_code < 300

    counted = [each["sql"] for each in statements if "SAVEPOINT" not in each["sql"]]
    assert len(counted) <= most[connection.vendor]


def test_changing_a_record_refuses_an_unknown_field_or_a_row_that_has_gone(brain):
    with pytest.raises(ValueError, match="nmae"):
        brain.change(nmae="Typo")
    brain.id = uuid4()
    with pytest.raises(DatabaseError, match="did not affect any rows"):
        brain.change(name="Gone")
