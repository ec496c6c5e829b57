"""A brain's allow-list, and the entry that tells its operators when an address was refused."""

import re

from accounts.actor import Actor
from inbox.models import EntryStatus
from inbox.operations.entries import file_entry
from workflows.models import Run
from workflows.queries.releases import definition_of


def allowed_hosts_of(run: Run) -> tuple[str, ...]:
    """The live release's, so that taking a host off the list also stops the runs under way."""
    return definition_of(run.brain.release_id).manifest.allowed_callback_domains


def report_refused_address(run: Run, url: str, used_for: str, *, reason: str) -> None:
    without_credentials = re.sub(r"(?<=//)[^/]*@|[?#].*", "", url, flags=re.DOTALL)
    file_entry(
        actor=Actor.system(run.brain),
        title=f"The address of {used_for} was refused",
        body=(
            f"Signalbox did not call the address of {used_for}. {reason}\n\n"
            f"    {without_credentials!r}\n\n"
            f"Workflow {run.workflow.code}, run {run.reference} ({run.id})."
        ),
        routing_type="SYSTEM_CHANGE",
        source="signalbox",
        status=EntryStatus.PROCESSED,
    )
