"""States that would take long to reach through the API. For `server.call`."""

from django.db import transaction

from accounts.actor import Actor
from accounts.models import Brain, BrainKey
from accounts.operations.members import add_member
from accounts.operations.tokens import revoke_key
from approvals.models import ApprovalRequest
from brains.edits import replace_in_file
from engine.releases.edits import edit_brain
from engine.runs.recording import record_run
from feed.models import ItemKind
from feed.operations.items import raise_item


def _system(organisation):
    return Actor.system(Brain.objects.get(organisation__slug=organisation))


@transaction.atomic
def flood(organisation, count):
    brain = _system(organisation).brain
    for number in range(count):
        raise_item(brain=brain, kind=ItemKind.MESSAGE, source_id="", title=f"Notice {number}")


def prune(waitpoint):
    ApprovalRequest.objects.filter(id=waitpoint).delete()


def join(email, organisation):
    add_member(actor=_system(organisation), email=email, role="VIEWER")


def learn(organisation, **replacement):
    actor = _system(organisation)
    run = record_run(actor=actor, workflow_code="tutor")
    edit_brain(actor=actor, run=run, draft=lambda live: replace_in_file(live, **replacement))


def revoke_keys(organisation):
    actor = _system(organisation)
    for key in BrainKey.objects.filter(brain=actor.brain):
        revoke_key(actor=actor, key=key)
