"""A brain with one of everything, and everyone who might ask for it."""

from dataclasses import dataclass
from enum import StrEnum

from django.test import Client

from accounts.actor import Actor
from accounts.models import BrainKey, Event, Invitation, Role
from accounts.operations.invitations import invite_member
from accounts.operations.members import add_member
from accounts.operations.organisations import ensure_brain, ensure_organisation
from accounts.operations.recovery import recover_account
from accounts.operations.tokens import issue_key, issue_token
from approvals.models import RequestType
from approvals.operations.asking import NewRequest, request_decision
from approvals.operations.claims import claim_request
from approvals.operations.credentials import set_credential
from approvals.operations.decisions import approve_request
from engine.feed.triage import set_state
from engine.members import deactivate_member
from engine.releases.deploying import deploy_brain
from engine.runs.finishing import finish_run
from engine.runs.starting import request_run
from engine.tasks import approve_task
from feed.models import Item
from feed.operations.channels import add_channel
from feed.operations.messages import send_message
from grading.operations import correct_grade
from inbox.operations.tasks import add_task
from runner.chat import start_chat
from runner.parking import park_on
from runner.tool_calls import ToolCall
from tests.console.histories import add_entry, add_run, add_steps
from tests.support.brain_files import SKILL, SMALL, edited
from tests.support.server import PASSWORD
from tests.support.tenants import deploy_files, workflow
from tests.support.work import work
from workflows.actors import actor_of
from workflows.models import BrainFile

# In everything that the brain holds, and in no request.
PRIVATE = "quagga-ledger"
# In the secrets that it holds, which nobody may read back.
SEALED = "okapi-vault"


class Who(StrEnum):
    OWNER = "owner"
    ADMIN = "admin"
    MANAGER = "manager"
    MEMBER = "member"
    VIEWER = "viewer"
    KEY = "plain key"
    APPROVING_KEY = "approving key"
    ASK_KEY = "key with only ask"
    REPORT_KEY = "key with only report"
    GRADE_KEY = "key with only grade"
    RUN_KEY = "key with only run"
    READ_KEY = "key with only read"
    RUN_AND_READ_KEY = "key with run and read"
    RUN = "run"
    SIBLING_KEY = "another brain's key"
    SIBLING_RUN = "another brain's run"
    RIVAL_KEY = "another organisation's key"
    RIVAL = "another organisation's owner"
    DEACTIVATED = "deactivated owner"
    NOBODY = "nobody"


SCOPES = {
    Who.ASK_KEY: ["ask"],
    Who.REPORT_KEY: ["report"],
    Who.GRADE_KEY: ["grade"],
    Who.RUN_KEY: ["run"],
    Who.READ_KEY: ["read"],
    Who.RUN_AND_READ_KEY: ["run", "read"],
}


@dataclass
class Caller:
    """It shows all that it has at every door: its secret, and its session if it has one."""

    secret: str = ""
    session: str = ""
    run: object = None


@dataclass
class World:
    callers: dict[Who, Caller]
    # What the table's {placeholders} stand for.
    names: dict[str, str]


def build_world(outside_url):
    organisation = ensure_organisation(slug="acme", name="Acme")
    system = Actor.system(organisation)
    members = {Who[role]: _join(system, role.lower(), role) for role in Role.values}
    members[Who.DEACTIVATED] = _join(system, "former", Role.OWNER)
    rival_system = Actor.system(ensure_organisation(slug="rival"))
    members[Who.RIVAL] = _join(rival_system, "owner", Role.OWNER, at="rival")
    brain, sibling = (ensure_brain(actor=system, slug=slug) for slug in ("support", "zoo"))
    rival = ensure_brain(actor=rival_system, slug="billing")
    for other in (sibling, rival):
        deploy_files(other, workflow("OTHER"))

    callers = {who: _signed_in(member) for who, member in members.items()}
    deactivate_member(actor=system, member=members[Who.DEACTIVATED])
    keys = {
        Who.KEY: brain,
        Who.APPROVING_KEY: brain,
        Who.SIBLING_KEY: sibling,
        Who.RIVAL_KEY: rival,
    }
    for who, home in keys.items():
        actor = Actor.system(home)
        callers[who] = Caller(issue_key(actor=actor, brain=home, can_approve=who != Who.KEY))
    for who, scopes in SCOPES.items():
        callers[who] = Caller(issue_key(actor=system, brain=brain, scopes=scopes))

    owner = Actor.of_member(members[Who.OWNER], brain)
    names = _files(system, brain) | _work(owner, members[Who.MEMBER].email)
    names |= _requests(owner, members[Who.MEMBER].email) | _settings(owner, members, outside_url)
    callers[Who.RUN] = Caller(run=request_run(actor=Actor.system(brain), code="WF-SORT"))
    callers[Who.SIBLING_RUN] = Caller(run=request_run(actor=Actor.system(sibling), code="OTHER"))
    callers[Who.NOBODY] = Caller()
    names |= {"brain_id": brain.id, "organisation_id": organisation.id}
    return World(callers, {name: str(value) for name, value in names.items()})


def _join(system, name, role, at="acme"):
    return add_member(actor=system, email=f"{name}@{at}.example", role=role, password=PASSWORD)


def _signed_in(member):
    browser = Client()
    browser.force_login(member.user)
    secret = issue_token(actor=Actor.of_member(member), user=member.user)
    return Caller(secret, browser.cookies["sessionid"].value)


def _files(system, brain):
    more = workflow("FIX", type="TRIGGERED") | workflow("JUDGE", trigger="workflowrun:complete")
    listed = "".join(f"  - {path}\n" for path in more)
    files = edited("brain-compose.yml", "workflows:\n", f"workflows:\n{listed}", SMALL | more)
    files = {path: f"{text}{PRIVATE}\n" if ".md" in path else text for path, text in files.items()}
    for each in (files, edited(SKILL, "Be warm.", "Be kind.", files)):
        deploy_brain(actor=system, slug=brain.slug, files=each, variables={"SHOP_KEY": SEALED})
    brain.refresh_from_db()
    file = BrainFile.objects.get(brain=brain, path=SKILL)
    return {"file": file.id, "version": file.versions.get(number=1).id, "release": brain.release_id}


def _work(owner, assignee):
    brain, agent = owner.brain, Actor.system(owner.brain)
    entry = add_entry(brain, title=PRIVATE, body=PRIVATE)
    fixing = {"workflow_code": "FIX"}
    kinds = dict.fromkeys(("task", "failed_task", "running_task"), fixing)
    kinds |= {"members_task": fixing | {"assigned_to": assignee}, "manual_task": {}}
    tasks = {n: add_task(actor=agent, entry=entry, action=PRIVATE, **k) for n, k in kinds.items()}
    chat = start_chat(actor=agent, code="WF-SORT", message=PRIVATE, caller_jwt=SEALED).run
    work()

    finish_run(approve_task(actor=owner, task=tasks["failed_task"]).run, error=PRIVATE)
    approve_task(actor=owner, task=tasks["running_task"])
    run = add_run(brain, 80, code="WF-SORT", message=PRIVATE, response=PRIVATE)
    add_steps(run, [{"role": "user", "content": PRIVATE}])
    correct_grade(actor=owner, run_name=run.id, grade=30, reason=PRIVATE)
    queued = request_run(actor=agent, code="WF-SORT", message=PRIVATE)
    records = tasks | {"entry": entry, "run": run, "chat": chat, "queued_run": queued}
    failure = Item.objects.get(brain=brain, kind="failed_run")
    return {name: record.reference for name, record in records.items()} | {"failure": failure.id}


def _requests(owner, assignee):
    agent, names = Actor.system(owner.brain), {}
    refund = {"tool": "refund", "arguments": {"for": PRIVATE}}
    kinds = dict.fromkeys(("waitpoint", "approved", "claimed"), refund) | {
        "members_waitpoint": refund | {"assigned_to": assignee},
        "escalation": {"type": RequestType.QUESTION},
    }
    for name, fields in kinds.items():
        request = NewRequest(key=name, title=PRIVATE, body=PRIVATE, **fields)
        waitpoint, _ = request_decision(actor=agent, new=request)
        if name in ("approved", "claimed"):
            waitpoint = approve_request(actor=owner, request=waitpoint)
        if name == "claimed":
            claim_request(actor=agent, request=waitpoint, claimant="one")
        names |= {name: waitpoint.id, f"{name}_item": Item.objects.get(source_id=waitpoint.id).id}

    asking = request_run(actor=agent, code="WF-SORT")
    question = NewRequest(key="question", title=PRIVATE, body=PRIVATE, type=RequestType.INPUT)
    asked = park_on(ToolCall(actor_of(asking), asking), question)
    asking.execution.change(waiting_for=asked.kind, waiting_id=asked.id, ready_at=None)
    names["parked_run"] = asking.reference
    names["question"] = Item.objects.get(source_id=asked.id).id
    for name, role in (("message", ""), ("archived", ""), ("admins_message", Role.ADMIN)):
        names[name] = send_message(actor=agent, title=PRIVATE, body=PRIVATE, role=role).id
    set_state(actor=owner, item_id=names["archived"], state="resolved")
    return names


def _settings(owner, members, outside_url):
    viewer = Actor.of_member(members[Who.VIEWER])
    hook = {"kind": "webhook", "address": f"{outside_url}/{SEALED}", "name": PRIVATE}
    link = invite_member(actor=owner, email="invited@elsewhere.example", role=Role.MEMBER)
    set_credential(actor=owner, name="STRIPE", level=1)
    set_credential(actor=owner, name=PRIVATE, level=1)
    left = _join(owner, "left", Role.MEMBER)
    deactivate_member(actor=owner, member=left)
    reset = recover_account(email="viewer@acme.example", remove_second_factor=False)
    return {
        "channel": add_channel(actor=owner, **hook)[0].id,
        "viewers_channel": add_channel(actor=viewer, personal=True, **hook)[0].id,
        "viewers_token": viewer.member.user.tokens.get().id,
        "key": BrainKey.objects.filter(brain=owner.brain).first().id,
        "event": Event.objects.filter(verb="requested").first().id,
        "invitation": Invitation.objects.get().id,
        "invitation_secret": link.split("/")[-2],
        "reset_key": reset.split("/")[-2],
        "colleague": _join(owner, "colleague", Role.MEMBER).id,
        "co_owner": _join(owner, "co-owner", Role.OWNER).id,
        "left": left.id,
    }
