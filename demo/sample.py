"""Adding the sample brain, with work that really waits for a decision."""

from datetime import timedelta
from pathlib import Path

from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, Organisation
from accounts.queries import find_brain
from approvals.operations.asking import NewRequest, request_decision
from brains.folder import Folder
from core.transactions import atomically
from demo.history import AUTHOR, DAYS, write_history
from engine.releases.deploying import deploy_brain
from engine.tasks import route_tasks
from inbox.operations.entries import file_entry

SLUG = "sample-support"

_FINDINGS = (
    (
        "MEMORY_UPDATE",
        "Orders to the Scottish islands take two working days longer",
        "Three customers in Orkney and Lewis were told their parcels were late when they were not "
        "yet due. The courier allows **five** working days for the islands, not three.",
    ),
    (
        "SYSTEM_CHANGE",
        "The order lookup finds nothing for numbers typed with spaces",
        "`get_order` answers *not found* for `H 48213`, and the agent then tells the customer that "
        "the order does not exist. The shop's API should ignore spaces in an order number.",
    ),
    (
        "SKILL_UPDATE",
        "Answer every question that the customer asked, in their order",
        "A customer asked about a double charge and about dispatch:\n\n"
        "> I think I've been charged twice. Also, has it left yet?\n\n"
        "The reply covered dispatch alone, and they had to write again about the money.",
    ),
)

_REFUND = NewRequest(
    key="sample-refund",
    title="Refund £42.50 on order H48213",
    body="Two mugs arrived cracked. Damaged orders are refunded in full, delivery included.\n\n"
    "This is a sample of what an outside agent asks. No agent will collect the answer.",
    tool="issue_refund",
    arguments={"order_number": "H48213", "amount": 42.5, "reason": "Damaged in transit"},
    schema={
        "type": "object",
        "properties": {
            "order_number": {"type": "string"},
            "amount": {"type": "number", "exclusiveMinimum": 0},
            "reason": {"type": "string"},
        },
        "required": ["order_number", "amount", "reason"],
    },
)


@atomically
def add_sample_brain(organisation: Organisation, folder: Path) -> None:
    """Does nothing if the organisation has had it before."""
    if Brain.objects.filter(organisation=organisation.locked(), slug=SLUG).exists():
        return
    actor = Actor.system(organisation, name=AUTHOR)
    began = timezone.now() - timedelta(days=DAYS + 1)
    deploy_brain(actor=actor, slug=SLUG, files=Folder(folder), variables={}, at=began)
    brain = find_brain(actor, SLUG)
    brain.change(is_sample=True)
    write_history(brain)
    actor = actor.within(brain)
    for routing_type, title, body in _FINDINGS:
        entry = file_entry(
            actor=actor, title=title, body=body, source="Sample eval", routing_type=routing_type
        )
        for task in entry.tasks.all():
            route_tasks([task.id])
    request_decision(actor=actor, new=_REFUND)
