"""The two steps that every deploy, edit and rollback share: check, then publish."""

from collections.abc import Mapping
from datetime import datetime

from accounts.actor import Actor
from accounts.models import Brain
from engine.tools.names import SYSTEM_TOOL_NAMES
from workflows.format import BrainDefinition, LoadedBrain
from workflows.format.checking import check_brain
from workflows.models import Release
from workflows.operations.releases import Provenance, publish_release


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
    return publish_release(
        actor=actor, brain=brain, definition=definition, provenance=provenance, at=at
    )
