import html
import re

import pytest

from tests.console.histories import add_entry, add_run, add_steps, seed, tool_rounds
from tests.console.people import console_of, rows_of
from tests.support import otlp
from tests.support.scripted_model import call
from tests.support.tenants import workflow
from workflows.models import Run

FROM_SCRIPT = {"HX-Request": "true"}
PAGE_LIMIT = 100_000


@pytest.fixture
def console(owner, brain):
    return console_of(owner)


def grades_on(page):
    return re.findall(r'class="grade (\w+)"[^>]*>([\d.]+)<', page.text)


def test_zero_is_a_red_grade_in_the_list_the_detail_and_the_export(console, brain):
    zero, _, _ = add_run(brain, "0"), add_run(brain, 100), add_run(brain)

    assert grades_on(console.get("/console/runs/")) == [("green", "100"), ("red", "0")]
    assert ("red", "0") in grades_on(console.get(f"/console/runs/{zero.reference}/"))
    exported = rows_of(console.get("/console/runs/export/"))
    assert [(r["grade"], r["band"]) for r in exported] == [("", ""), ("100", "green"), ("0", "red")]


def test_a_grade_links_to_the_entry_that_explains_it(console, brain):
    entry = add_entry(brain)
    run = add_run(brain, 42, entry=entry.reference)

    for path in ("/console/runs/", f"/console/runs/{run.reference}/"):
        assert (
            f'class="grade red" href="/console/entries/{entry.reference}/' in console.get(path).text
        )


def test_filters_in_the_address_narrow_the_list_and_its_export(console, brain):
    wanted = add_run(brain, 20, code="billing")
    others = [add_run(brain, 90, code="billing"), add_run(brain, 20)]

    page = console.get("/console/runs/?workflow=billing&band=red").text
    export = html.unescape(re.search(r'href="([^"]*export[^"]*)"', page)[1])

    assert [run.reference in page for run in (wanted, *others)] == [True, False, False]
    assert [row["reference"] for row in rows_of(console.get(export))] == [wanted.reference]


def test_the_next_page_carries_on_where_the_first_ended(console, brain):
    runs = [add_run(brain) for _ in range(51)]

    first = console.get("/console/runs/").text
    query = html.unescape(re.search(r'rel="next" href="([^"]+)"', first)[1])
    second = console.get(f"/console/runs/{query}").text

    assert [run.reference in first for run in runs] == [False] + [True] * 50
    assert [run.reference in second for run in runs] == [True] + [False] * 50


def test_exported_cells_stay_text_and_each_run_stays_one_record(console, brain):
    versions = ["=1+1", "@x", "+1", 'a,"b"\nc']
    for version in reversed(versions):
        add_run(brain, version=version)

    exported = [row["version"] for row in rows_of(console.get("/console/runs/export/"))]

    assert exported == ["'=1+1", "'@x", "'+1", 'a,"b"\nc']


def test_an_export_longer_than_one_batch_has_every_run_once(server):
    tenant = server.tenant()
    seed(server, tenant, copies=1000)
    session = server.call("tests.support.browser.session_of", email=tenant.emails["owner"])

    with tenant.http() as http:
        http.cookies["sessionid"] = session
        lines = http.get("/console/runs/export/").text.splitlines()

    assert len(lines) == len(set(lines)) == 1002


def test_a_huge_output_is_a_marked_preview_with_all_of_it_on_demand(console, brain):
    huge = "x" * 5_000_000 + "TAIL"
    run = add_steps(add_run(brain), [{"role": "assistant", "content": huge}])
    run.change(input=huge, response=huge)
    path = f"/console/runs/{run.reference}/"

    assert len(console.get("/console/runs/").content) < PAGE_LIMIT
    assert len(console.get(path).content) < PAGE_LIMIT
    assert "This is only the start" in console.get(path).text
    assert console.get(f"{path}steps/0/text/").text == huge
    assert console.get(f"{path}text/response/")["Content-Type"].startswith("text/plain")


def test_long_steps_come_a_page_at_a_time_and_none_is_skipped(console, brain):
    run = add_steps(add_run(brain), [{"role": "user", "content": '"' * 2000}] * 20)
    address, positions = f"/console/runs/{run.reference}/", []

    while address:
        page = console.get(address)
        assert len(page.content) < PAGE_LIMIT
        positions += map(int, re.findall(r'id="step-(\d+)"', page.text))
        tail = re.search(r'id="tail" hx-get="([^"]+)"', page.text)[1]
        address = 'id="more-steps"' in page.text and html.unescape(tail)

    assert positions == list(range(20))


def test_a_call_is_shown_once_with_its_result_and_an_unanswered_one_by_itself(console, brain):
    run = add_steps(add_run(brain), list(tool_rounds(2))[:3])

    page = console.get(f"/console/runs/{run.reference}/").text

    assert re.findall(r'data-(call|answers)="([^"]+)"', page) == [
        ("answers", "call-0"),
        ("call", "call-1"),
    ]


def test_what_an_agent_wrote_stays_text(console, brain):
    tag = "<img src=x>"
    call = {"id": tag, "name": tag, "arguments": {tag: tag}}
    steps = [
        {"role": "user", "content": tag},
        {"role": "assistant", "content": tag, "thinking": tag, "tool_calls": [call]},
        {"role": "tool", "content": tag, "tool_name": tag, "arguments": {tag: tag}},
    ]
    run = add_steps(add_run(brain, 1, code=tag, message=tag, status="Failed", error=tag), steps)

    for path in ("", "runs/", f"runs/{run.reference}/", "workflows/", "search/?q=img"):
        page = console.get(f"/console/{path}").text
        assert tag not in page
        assert "src=x&gt;" in page


def test_a_correction_counts_and_the_judges_grade_stays_in_view(console, brain):
    path = f"/console/runs/{add_run(brain, 30).reference}/"

    page = console.post(f"{path}correct/", {"grading": "85", "reason": "Polite."}, follow=True)
    assert grades_on(page) == [("green", "85"), ("green", "85"), ("red", "30")]
    assert "Polite." in page.text

    page = console.post(f"{path}uncorrect/", follow=True)
    assert grades_on(page) == [("red", "30"), ("red", "30")]
    assert "Correction cleared" in page.text


@pytest.mark.parametrize(
    ("role", "given", "status", "words"),
    [
        ("MEMBER", {"grading": "85", "reason": "Polite."}, 403, "MANAGER"),
        ("MANAGER", {"grading": "85.5", "reason": "Polite."}, 400, "whole number"),
        ("MANAGER", {"grading": "85", "reason": " "}, 400, "reason"),
    ],
)
def test_a_correction_needs_a_manager_a_whole_number_and_a_reason(
    member, brain, role, given, status, words
):
    run = add_run(brain, 30)

    answer = console_of(member(role)).post(
        f"/console/runs/{run.reference}/correct/", given, headers=FROM_SCRIPT
    )

    assert (answer.status_code, words in answer.text) == (status, True)
    assert Run.objects.get(id=run.id).grading == 30


def test_run_eval_is_offered_once_the_brain_has_an_eval_and_starts_it(console, brain, deploy):
    run = add_run(brain)
    path = f"/console/runs/{run.reference}/"
    assert "Run eval" not in console.get(path).text
    deploy(workflow("JUDGE", type="TRIGGERED", trigger="workflowrun:complete"))

    assert "Run eval" in console.get(path).text
    assert "Being graded" in console.post(f"{path}eval/", follow=True).text
    assert run.evals.get().workflow.code == "JUDGE"


def test_starting_a_run_keeps_the_typing_on_an_error_and_then_opens_the_run(console, deploy):
    deploy(workflow("CHAT") | workflow("GUARDED", approvers=1))
    given = {"workflow": "CHAT", "message": "Where is\r\nmy order?", "variables": "plan"}

    refused = console.post("/console/runs/start/", given)
    assert (refused.status_code, "my order?" in refused.text) == (400, True)
    assert "GUARDED" not in refused.text

    started = console.post("/console/runs/start/", given | {"variables": "plan = a=b"})
    run = Run.objects.get()
    assert run.reference in started.url
    assert (run.input, run.variables) == ("Where is\nmy order?", {"plan": "a=b"})

    console.post(f"/console/runs/{run.reference}/stop/")
    assert Run.objects.get(id=run.id).status == "AwaitingInput"


def test_a_parked_run_links_to_the_card_that_it_waits_for(console, deploy, model, work):
    model.script(call("ask_human", question="Which order?"))
    deploy(workflow("CHAT", model="openai/gpt-4o", tools=["ask_human"]), model.variables)
    address = console.post("/console/runs/start/", {"workflow": "CHAT", "message": "Help"}).url
    work()

    card = re.search(r'href="([^"]+)">Open it', console.get(address).text)[1]

    assert "Which order?" in console.get(card).text


def test_a_manager_cancels_a_parked_run_and_its_question_is_withdrawn(
    console, deploy, api, work, member
):
    asking = {"variable": "answer", "tool": "ask_human", "parameters": {"question": "Which?"}}
    deploy(workflow("ASK", "It is painted.", input_tools=[asking]))
    address = f"/console/runs/{api.post('/workflows/ASK/run/async', {}).json()['reference']}/"
    work()
    assert "Cancel the run" in console.get(address).text
    assert console_of(member("MEMBER")).post(f"{address}cancel/").status_code == 403

    console.post(f"{address}cancel/")

    assert Run.objects.get().cancelled
    assert console.get("/console/feed/").context["rows"] == []
    assert "no longer waiting" in console.post(f"{address}cancel/", follow=True).text


def test_an_outside_run_shows_its_messages_its_scores_and_that_it_is_incomplete(console, api):
    trace = otlp.Trace()
    otlp.send_spans(api, trace.chat(2, "Where is it?", "It has shipped."))
    otlp.send_logs(api, trace.score("toxicity", 0.0, span=2))

    page = console.get("/console/search/", {"q": trace.id}, follow=True).text

    assert "It has shipped." in page
    assert re.search(r"toxicity</span><strong>0.0", page)
    assert "incomplete" in page.lower()
    assert ">Incomplete<" in console.get("/console/runs/").text
