"""The two steps that every deploy, edit and rollback share: check, then publish."""

from collections.abc import Mapping
from datetime import datetime

from accounts.actor import Actor
from accounts.models import Brain
from brains import BrainDefinition, LoadedBrain
from brains.checking import check_brain
from brains.system_tools import SYSTEM_TOOL_NAMES
from inbox.operations.tasks import note_workflows_changed
from workflows.models import Release
from workflows.operations.releases import Provenance, publish_release
from workflows.queries.releases import definition_of


def checked(files: Mapping[str, str]) -> LoadedBrain:
    return check_brain(files, SYSTEM_TOOL_NAMES)


def publish(
    *,
    actor: Actor,
    brain: Brain,
    definition: BrainDefinition,
    provenance: Provenance,
    at: datetime | None = None,
) -> Release:
    before = definition_of(brain.release_id)
    release = publish_release(
        actor=actor, brain=brain, definition=definition, provenance=provenance, at=at
    )
    codes = [
        code for code in before.workflows if before.parts_of(code) != definition.parts_of(code)
    ]
    note_workflows_changed(actor=actor, brain=brain, codes=codes)
    return release
