from datetime import timedelta

import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Count, F
from django.db.transaction import TransactionManagementError
from django.forms.models import model_to_dict
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain
from core.compiled import compiled
from engine.runs.recording import record_run
from workflows.models import Run, RunStatus

AWKWARD = "'); DROP TABLE x; -- %s %(name)s $1 ? \\ é"


@pytest.fixture
def runs(brain):
    actor, now = Actor.system(brain), timezone.now()
    return [
        record_run(
            actor=actor,
            workflow_code=code,
            status=status,
            response=response,
            created_at=now - timedelta(days=age),
        )
        for age, (code, status, response) in enumerate(
            [("a", "Completed", AWKWARD), ("a", "Failed", "no"), ("b", "Completed", "")]
        )
    ]


QUERIES = {
    "text": (lambda text: Run.objects.filter(response=text), lambda run: [run.response]),
    "an id": (lambda id: Run.objects.filter(id=id), lambda run: [run.id]),
    "a time": (lambda at: Run.objects.filter(created_at__lte=at), lambda run: [run.created_at]),
    "a date": (
        lambda day: Run.objects.filter(created_at__date=day),
        lambda run: [run.created_at.date()],
    ),
    "a number": (lambda n: Run.objects.filter(nesting=n), lambda run: [len(run.response) % 2]),
    "none": (lambda id: Run.objects.filter(parent=id), lambda run: [run.parent_id]),
    "an enum": (lambda s: Run.objects.filter(status=s), lambda run: [RunStatus(run.status)]),
    "tuples of each length": (
        lambda names: Run.objects.filter(reference__in=names),
        lambda run: [(run.reference, *run.response[:3])],
    ),
    "one argument twice": (
        lambda at, id: Run.objects.filter(created_at__lte=at).exclude(created_at=at, id=id),
        lambda run: [run.created_at, run.id],
    ),
}


@pytest.mark.parametrize("argument", QUERIES)
@pytest.mark.parametrize("prepare", [True, False])
def test_a_compiled_query_finds_what_the_queryset_does(runs, argument, prepare):
    build, arguments_from = QUERIES[argument]
    read = compiled(lambda *given: build(*given).order_by("id"), prepare=prepare)

    # PostgreSQL changes to a generic plan after five executions.
    for run in runs * 3:
        expected = build(*arguments_from(run)).order_by("id")
        found = read(*arguments_from(run))
        assert list(map(model_to_dict, found)) == list(map(model_to_dict, expected))


def test_the_sql_is_built_once_but_every_call_reads_the_database(runs):
    built = []

    @compiled
    def responses(*, run_id):
        built.append(run_id)
        return Run.objects.filter(id=run_id).values_list("response")

    assert responses(run_id=runs[1].id) == [("no",)]
    runs[1].change(response="yes")
    assert responses(run_id=runs[1].id) == [("yes",)]
    assert responses(run_id=runs[0].id) == [(AWKWARD,)]
    assert len(built) == 1


def test_records_come_with_their_relations_and_annotations(runs, django_assert_num_queries):
    rows = Run.objects.select_related("workflow", "parent").defer("input")
    read = compiled(lambda id: rows.annotate(twice=F("nesting") * 2).filter(id=id))

    with django_assert_num_queries(1):
        [run] = read(runs[2].id)
        assert (run.workflow.code, run.parent, run.twice, run.notes) == ("b", None, 2, [])
    assert run.get_deferred_fields() == {"input"}
    assert run.created_at.utcoffset() == timedelta(0)


def test_named_rows_and_aggregates_are_converted(runs, brain):
    rows = Run.objects.values("workflow").annotate(n=Count("id")).order_by("n")
    read = compiled(lambda id: rows.filter(brain=id).values_list("workflow", "n", named=True))

    counted = [(row.workflow, row.n) for row in read(brain.id)]
    assert counted == [(runs[2].workflow_id, 1), (runs[0].workflow_id, 2)]


def test_what_would_be_frozen_into_the_sql_or_silently_ignored_is_refused(brain):
    with pytest.raises(TypeError, match="can't take a Brain"):
        compiled(lambda brain: Run.objects.filter(brain=brain))(brain)
    with pytest.raises(TypeError, match="prefetches nothing"):
        compiled(lambda: Run.objects.prefetch_related("workflow"))()


@pytest.mark.django_db(transaction=True)
def test_a_compiled_query_outlives_its_connection_and_locks_only_in_a_transaction(brain):
    with transaction.atomic():
        brain.locked()
    connection.close()
    with transaction.atomic():
        assert brain.locked().slug == brain.slug
    if connection.features.has_select_for_update:
        with pytest.raises(TransactionManagementError):
            brain.locked()


def test_an_inserted_row_is_the_one_that_the_orm_would_store(runs):
    values = {"brain": runs[0].brain, "workflow": runs[0].workflow, "created_at": timezone.now()}
    values |= {"input": AWKWARD, "variables": {"a": [1, None]}, "cost": "0.25", "parent": runs[0]}
    pair = Run(**values).insert(), Run.objects.create(**values)

    ours, theirs = (model_to_dict(Run.objects.get(id=run.id)) for run in pair)
    assert ours == theirs


def test_a_change_stores_the_named_fields_and_no_others(runs):
    run = runs[0]
    run.error = "not stored"
    run.change(parent=runs[1], notes=["kept"], completed_at=None)

    run.refresh_from_db()
    assert (run.parent, run.notes, run.completed_at, run.error) == (runs[1], ["kept"], None, "")


def test_a_failed_write_raises_djangos_errors(runs, brain):
    with pytest.raises(IntegrityError), transaction.atomic():
        Brain(organisation=brain.organisation, slug=brain.slug).insert()
    with pytest.raises(DatabaseError, match="no longer stored"):
        Run().change(error="gone")
