"""What each release left behind opens whole: it answers as it did, and its work carries on."""

import json
import subprocess
import tarfile
from pathlib import Path
from unittest import mock

import pytest
from django.db import IntegrityError, connection
from django.utils.html import strip_tags

from accounts.models import Brain, Event
from approvals.arguments import as_logged
from config.backups.restoring import restore_backup
from tests.releases.history import ODD_ARGUMENTS
from tests.releases.instance import FOLDER, Instance, agent, email_of, put_clock_back
from tests.support.main_job import output_of
from tests.support.one_time_codes import code_for
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server, eventually

RELEASES = sorted({file.name.split("-")[0] for file in FOLDER.glob("*.tar.xz")})


def unpack(release, vendor, folder):
    with tarfile.open(FOLDER / f"{release}-{vendor}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return json.loads((folder / "record.json").read_text())


def in_place(release, server):
    record = unpack(release, connection.vendor, server.folder)
    if url := server.environment.get("DATABASE_URL"):
        load = ["psql", "--set", "ON_ERROR_STOP=1", "--file", server.folder / "dump.sql", url]
        subprocess.run(load, check=True, stdout=subprocess.DEVNULL)
    return record


def from_a_backup(release, server):
    """Of the other database, and so under another secret key too."""
    other = "postgresql" if connection.vendor == "sqlite" else "sqlite"
    record = unpack(release, other, server.folder / "old")
    server.call(f"{__name__}.restore_as_it_was", file=str(server.folder / "old" / "backup.zip"))
    return record


def restore_as_it_was(file):
    """Holding its work for a person would change the answers, so that has a test of its own."""
    with mock.patch("config.backups.restoring.hold_restored_work"):
        restore_backup(Path(file))


class Upgraded(Instance):
    """It is asked the old questions before a worker or a test can change anything."""

    def __init__(self, server, record):
        super().__init__(server, record["secrets"])
        self.names, self.answered = record["names"], record["answers"]
        self.sign_in()
        self.answers = {question: self.answer(question) for question in self.answered}
        worker = self.enter_context(server.spawn("worker"))
        self.callback(worker.kill)

    def approve(self, who, source, **body):
        return self.attempt(who, f"POST /api/v1/waitpoints/{source}/approve", **body)

    def once(self, path, status):
        eventually(lambda: self.send("key", f"GET {path}")["status"] == status)
        return self.send("key", f"GET {path}")


@pytest.fixture(
    scope="module",
    params=[(release, way) for release in RELEASES for way in (in_place, from_a_backup)],
    ids=lambda each: f"{each[0]}-{each[1].__name__}",
)
def upgraded(request, tmp_path_factory):
    release, way = request.param
    with (
        ScriptedModel(agent) as model,
        # With no private hosts it can't call the ports that the fixture's receivers once had.
        Server(
            tmp_path_factory.mktemp("upgraded"),
            empty=way is in_place,
            **model.variables,
            SIGNALBOX_PRIVATE_HOSTS="",
        ) as server,
    ):
        record = way(release, server)
        put_clock_back(server, to=record["at"])
        with Upgraded(server.start("--no-worker"), record) as instance:
            yield instance


def differences(old, new, at=""):
    """An answer may gain fields, but keeps those that it had."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if not (_was_understated(key, old, new) or _was_unused(key, old, new)):
                yield from differences(old[key], new.get(key, "(missing)"), f"{at} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        if " history " in at:  # a file's digests come in no order
            old, new = sorted(old), sorted(new)
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{at} {number}")
    elif at.endswith("gen_ai.tool.call.arguments"):  # PostgreSQL reorders the keys
        yield from differences(json.loads(old), json.loads(new), f"{at} as JSON")
    elif old != new:
        yield f"{at}: {old!r} became {new!r}"


def _was_understated(key, old, new):
    """0.1.0 kept no signature of a task's one approver, and let one grant a critical credential."""
    if key == "signed_by":
        return old[key] == [] and new.get(key) == [old.get("decided_by")]
    return key == "approvers" and old.get("credential") and (old[key], new.get(key)) == (1, 2)


def _was_unused(key, old, new):
    """0.1.0 gave these fields of an item, empty, where they have no use."""
    return key in ("thread_key", "attention_class", "actions") and not old[key] and key not in new


def test_there_is_a_fixture():
    assert RELEASES


def test_every_answer_and_export_is_as_it_was(upgraded):
    assert list(differences(upgraded.answered, upgraded.answers)) == []


def test_the_audit_log_gains_what_each_request_and_task_asked(upgraded):
    def rows(name):
        return upgraded.answer(f"console audit/export/?q={upgraded.names[name].split('/')[-1]}")

    assert {row["arguments"] for row in rows("done call")} == {as_logged(ODD_ARGUMENTS)}
    edits = upgraded.answer("console audit/export/?action=edited")
    assert {(row["subject_kind"], row["before"], row["after"]) for row in edits} >= {
        ("task", "Revised task.", "Wire less."),
        ("task", "Edited task.", "Do less."),
        ("waitpoint", as_logged(ODD_ARGUMENTS), as_logged(ODD_ARGUMENTS | {"amount": 25})),
        ("waitpoint", '{"order": "A-17"}', '{"order": "B-2"}'),
    }
    revised = {row["verb"]: row["arguments"] for row in reversed(rows("revised task"))}
    assert (revised["signed"], revised["revised"]) == ("Revised task.", "Wire less.")


def test_a_key_keeps_every_scope(upgraded):
    assert upgraded.page("keys/").count("ask, report, grade, run, read") >= 2


def test_a_half_signed_task_needs_one_more_person(upgraded):
    path = upgraded.names["half-signed task"]
    task = upgraded.send("key", f"GET {path}")

    assert upgraded.approve("mia", task["reference"]).status_code == 409
    assert upgraded.attempt("approving key", f"PATCH {path}", status="RUNNING").status_code == 403
    signed = upgraded.approve("max", task["reference"], revision=task["revision"]).json()

    assert signed["signed_by"] == [email_of("mia"), email_of("max")]
    assert upgraded.once(path, "COMPLETED")["response"] == "Wired: Half-signed task."


def test_a_signature_that_an_edit_voided_stays_void(upgraded):
    task = upgraded.send("key", f"GET {upgraded.names['revised task']}")

    signed = upgraded.approve("max", task["reference"], revision=task["revision"]).json()

    assert (signed["status"], signed["signed_by"]) == ("AWAITING_APPROVAL", [email_of("max")])


def test_a_half_signed_waitpoint_needs_one_more_person(upgraded):
    waitpoint = upgraded.names["half-signed waitpoint"]

    assert upgraded.approve("mia", waitpoint).status_code == 409
    signed = upgraded.approve("max", waitpoint).json()

    assert signed["signed_by"] == [email_of("mia"), email_of("max")]
    claimed = upgraded.send("key", f"POST /waitpoints/{waitpoint}/claim", claimant="first")
    assert claimed["status"] == "APPROVED"
    assert list(claimed["arguments"].items()) == list(ODD_ARGUMENTS.items())


def test_a_member_may_still_decide_only_what_is_assigned_to_them(upgraded):
    def task(name):
        return upgraded.send("key", f"GET {upgraded.names[name]}")["reference"]

    assert upgraded.approve("sam", task("waiting task")).status_code == 403
    assert upgraded.approve("sam", task("assigned task")).status_code == 200
    assert upgraded.approve("sam", upgraded.names["assigned waitpoint"]).status_code == 200


def test_a_claimed_approval_stays_taken(upgraded):
    claim = f"POST /waitpoints/{upgraded.names['claimed approval']}/claim"

    assert upgraded.attempt("key", claim, claimant="second").status_code == 409
    assert upgraded.send("key", claim, claimant="first")["status"] == "APPROVED"


def test_what_is_asked_again_is_recognised(upgraded):
    names, refund = upgraded.names, {"tool": "refund", "arguments": ODD_ARGUMENTS}
    entry = {"title": "Sort", "body": "It.", "routingType": "SORT"}

    same = upgraded.send("key", "POST /waitpoints", key="Done call", title="Done call", **refund)
    repeat = upgraded.send(
        "key", "POST /waitpoints", key="new", title="Again", runId=names["trace"], **refund
    )
    filed = upgraded.send("key", "POST /inbox", headers={"Idempotency-Key": "filed-once"}, **entry)

    assert same["id"] == names["done call"]
    assert (repeat["status"], repeat["repeatOf"]) == ("REJECTED", names["rejected call"])
    assert filed["id"] == names["entry filed once"]


def test_a_run_parked_on_a_call_makes_it_once_approved(upgraded):
    assert upgraded.approve("mia", upgraded.names["its call"]).status_code == 200

    run = upgraded.once(f"/runs/{upgraded.names['parked run']}", "Completed")

    assert run["response"] == "Heard: Paid A-17."


def test_a_run_parked_on_a_question_hears_the_answer_and_tries_its_callback(upgraded):
    question, run = upgraded.names["its question"], f"/runs/{upgraded.names['run that asks']}"

    upgraded.send("mia", f"POST /api/v1/inbox/{question}/act", action="answer", input="Leeds.")

    assert "Leeds." in upgraded.once(run, "Completed")["response"]
    eventually(lambda: "callback" in str(upgraded.send("key", f"GET {run}")["notes"]))


def test_a_proposal_is_applied_once_approved(upgraded):
    assert upgraded.approve("olive", upgraded.names["proposal"]).status_code == 200

    assert "max-turns: 3" in str(upgraded.send("olive", "GET /api/v1/brains/support/files"))


def test_work_that_was_waiting_for_a_worker_is_done(upgraded):
    names = upgraded.names

    assert upgraded.once(f"/runs/{names['queued run']}", "Completed")["response"] == "Hello."
    assert (
        upgraded.once(names["task approved last"], "COMPLETED")["response"]
        == "Fixed: Task approved last. Go."
    )
    assert upgraded.once(names["unrouted task"], "AWAITING_APPROVAL")["reason"]


def test_an_open_chat_goes_on(upgraded):
    turn = upgraded.attempt(
        "key", f"POST /runs/{upgraded.names['chat']}/messages", inputMessage="Hi"
    )

    assert "Hello." in turn.text


def test_the_judges_grade_is_still_behind_a_correction(upgraded):
    run = upgraded.names["corrected run"]

    upgraded.submit(f"runs/{run}/uncorrect/")

    assert upgraded.send("key", f"GET /runs/{run}")["grading"] == 90


def test_old_and_new_records_are_found_by_search(upgraded):
    entry = upgraded.send("key", "POST /inbox", title="Fresh entry", body="A wombat.")
    upgraded.send("key", f"POST /inbox/{entry['id']}/tasks", action="Feed the numbat.")
    upgraded.send("key", "POST /runs", workflowCode="shop", input="A dingo.")
    upgraded.send("key", "POST /messages", title="Fresh message", body="A bilby.")
    found_by = {
        "quagga": "Never routed",
        "wire+less": "Revised task",
        "okapi": "An okapi?",
        "stock": "Low stock",
        "wombat": "Fresh entry",
        "numbat": "Feed the",
        "dingo": "A dingo.",
        "bilby": "Fresh message",
    }

    for words, shown in found_by.items():
        assert shown in strip_tags(upgraded.page(f"search/?q={words}")), words


def test_a_second_factor_is_still_asked_for_and_accepted(upgraded):
    with Instance(upgraded.server, upgraded.secrets) as other:
        assert "second-factor" in other.sign_in("vic").headers["Location"]

        code = code_for(upgraded.names["second factor"])
        other.submit("account/second-factor/authenticate/", code=code)

        assert email_of("vic") in other.page("profile/")


def test_stored_secrets_are_readable_and_the_event_log_is_sealed(upgraded):
    assert upgraded.server.call(f"{__name__}.variables") == {"SHOP_KEY": "a-stored-secret"}
    upgraded.server.call(f"{__name__}.try_to_rewrite_history")


@pytest.mark.parametrize("release", RELEASES)
def test_work_under_way_in_an_old_backup_waits_for_a_person(release, own_server):
    record = unpack(release, "sqlite", own_server.folder / "old")
    output_of(own_server, "restore", own_server.folder / "old" / "backup.zip")

    with Instance(own_server.start(), record["secrets"]) as restored:
        run = restored.send("key", f"GET /runs/{record['names']['queued run']}")
        titles = [row["title"] for row in restored.send("mia", "GET /api/v1/inbox")["rows"]]

    assert run["status"] == "AwaitingInput"
    assert any(run["reference"] in title for title in titles)


def variables():
    return Brain.objects.get().variables()


def try_to_rewrite_history():
    with pytest.raises(IntegrityError, match="append-only"):
        Event.objects.update(verb="other")
