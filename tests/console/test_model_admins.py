"""What a `ModelAdmin` declares is what its pages do."""

import re

import pytest

from accounts.actor import Actor
from accounts.models import BrainKey, Event, Member
from accounts.operations.tokens import issue_key
from console.urls import site
from inbox.models import Entry, Task
from tests.console.histories import add_entry, add_run
from tests.console.people import console_of, rows_of
from workflows.models import Run, Workflow

MODELS = (Entry, Task, Run, Workflow, Member, BrainKey, Event)


@pytest.fixture
def console(owner, brain):
    return console_of(owner)


@pytest.fixture
def declare(monkeypatch):
    def declare(model, name, value):
        monkeypatch.setattr(type(site.get_model_admin(model)), name, value)

    return declare


def test_the_admins_pass_djangos_checks():
    assert [site.get_model_admin(model).check() for model in MODELS] == [[]] * len(MODELS)


def test_no_stock_view_is_routed():
    modules = {each.callback.__module__ for each in site.get_urls()}

    assert {name.partition(".")[0] for name in modules} == {"console"}


@pytest.mark.parametrize("stock", ["add/", "{id}/change/", "{id}/delete/", "{id}/history/"])
def test_a_stock_address_changes_nothing(console, brain, stock):
    entry = add_entry(brain)

    for prefix in ("entries", "inbox/entry"):
        address = f"/console/{prefix}/{stock.format(id=entry.id)}"
        assert console.post(address, {"title": "New", "post": "yes"}).status_code == 404
    assert list(Entry.objects.values_list("title", flat=True)) == [entry.title]


def test_list_display_chooses_the_columns(console, brain, declare):
    add_entry(brain)
    declare(Entry, "list_display", ("task_summary", "entry"))

    page = console.get("/console/entries/").text

    assert re.findall(r'<th class="[^"]*">(.*?)</th>', page) == ["Tasks", "Entry"]


def test_a_cell_is_text(console, brain):
    add_entry(brain).change(title="<i>{title}</i>", routing_type="<b>x</b>")
    add_run(brain).change(input="<u>{0}</u>")

    pages = console.get("/console/entries/").text + console.get("/console/runs/").text

    for text in ("i&gt;{title}", "b&gt;x", "u&gt;{0}"):
        assert f"&lt;{text}" in pages


def test_list_filter_chooses_the_controls_and_the_filterset_still_filters(console, brain, declare):
    red, _ = add_run(brain, 10), add_run(brain, 90)
    declare(Run, "list_filter", ("status",))

    page = console.get("/console/runs/?band=red")

    assert list(page.context["filters"].fields) == ["status"]
    assert [run.id for run in page.context["rows"]] == [red.id]
    assert '<input type="hidden" name="band" value="red">' in page.text


def test_a_control_shows_a_value_that_it_would_not_offer(console):
    assert '<option value="GONE" selected>' in console.get("/console/tasks/?workflow=GONE").text


def test_search_fields_choose_what_is_searched(console, brain, declare):
    entry = add_entry(brain, body="A quagga.")
    assert entry.reference in console.get("/console/search/?q=quagga").text

    declare(Entry, "search_fields", ("title",))

    assert entry.reference not in console.get("/console/search/?q=quagga").text


def test_get_queryset_bounds_the_list_the_export_the_search_and_each_page(console, brain, declare):
    hidden, shown = add_run(brain), add_run(brain)
    Run.objects.update(input="A quagga.")
    usual = type(site.get_model_admin(Run)).get_queryset
    declare(Run, "get_queryset", lambda *given: usual(*given).exclude(id=hidden.id))

    for path in ("runs/", "search/?q=quagga"):
        page = console.get(f"/console/{path}").text
        assert (shown.reference in page, hidden.reference in page) == (True, False)
    exported = rows_of(console.get("/console/runs/export/"))
    assert [row["reference"] for row in exported] == [shown.reference]
    assert console.get(f"/console/runs/{hidden.reference}/").status_code == 404


@pytest.mark.parametrize("model", MODELS)
def test_without_view_permission_a_list_is_refused_and_leaves_the_sidebar(console, declare, model):
    path = f"/console/{site.get_model_admin(model).section}/"
    assert f'href="{path}' in console.get("/console/profile/").text

    declare(model, "has_view_permission", lambda *_: False)

    assert console.get(path).status_code == 403
    assert f'href="{path}' not in console.get("/console/profile/").text


def test_without_add_or_change_permission_nothing_is_written(console, brain, declare):
    issue_key(actor=Actor.system(brain), brain=brain, name="Old")
    declare(BrainKey, "has_add_permission", lambda *_: False)
    declare(BrainKey, "has_change_permission", lambda *_: False)

    assert console.post("/console/keys/", {"name": "New"}).status_code == 403
    assert console.post(f"/console/keys/{BrainKey.objects.get().id}/revoke/").status_code == 403
    assert list(BrainKey.objects.values_list("name", "revoked_at")) == [("Old", None)]


def test_a_refusal_names_the_role_that_is_needed(member, brain):
    page = console_of(member("MANAGER")).get("/console/audit/")

    assert (page.status_code, "needs the ADMIN role" in page.text) == (403, True)
