"""Undoing a change. The old text returns as a new version, so the history loses nothing."""

from collections.abc import Callable
from functools import partial

from accounts.actor import Actor
from accounts.models import Brain
from accounts.permissions import Permission
from brains import BrainDefinition, FileKind, InvalidBrain
from brains.capabilities import capability_changes
from brains.paths import relative
from brains.rewriting import without_item
from core.errors import Conflict, Forbidden
from core.transactions import atomically
from engine.releases.publishing import checked, publish
from workflows.models import FileVersion, Release, ReleaseCause
from workflows.operations.releases import Provenance, changed_paths
from workflows.queries.files import FileChange, changes_in
from workflows.queries.releases import definition_of

LISTING_KINDS = (FileKind.MANIFEST, FileKind.SKILL_BOOK, FileKind.TOOL_GROUP)


@atomically
def restore_version(*, actor: Actor, version: FileVersion) -> Release:
    """Make one file what it was at this version."""
    brain = _locked_for(actor, version.brain)
    restored = _live_with(version, brain)
    summary = f"Restore {version.file.path} to version {version.number}"
    return _publish(actor, brain, restored, Provenance(ReleaseCause.ROLLBACK, summary, actor.name))


@atomically
def roll_back_release(*, actor: Actor, release: Release) -> Release:
    """Undo one deploy, edit or rollback, and keep what has happened to other files since."""
    brain = _locked_for(actor, release.brain)
    summary = f"Roll back release {release.number}: {release.summary}"
    provenance = Provenance(ReleaseCause.ROLLBACK, summary, actor.name, undoes=release)
    return _publish(actor, brain, _live_without(release, brain), provenance)


def obstacle_to_rollback(*, actor: Actor, release: Release) -> str:
    """Why `roll_back_release` would refuse, as things stand. Empty if it would not."""
    return _obstacle(actor, release.brain, partial(_live_without, release), undoes=release)


def obstacle_to_restoring(*, actor: Actor, version: FileVersion) -> str:
    """Why `restore_version` would refuse, as things stand. Empty if it would not."""
    return _obstacle(actor, version.brain, partial(_live_with, version), undoes=None)


def _obstacle(
    actor: Actor, brain: Brain, changed: Callable[[Brain], BrainDefinition], undoes: Release | None
) -> str:
    try:
        actor.within(brain).require(Permission.DECIDE_ANY)
        _require_publishable(actor, brain, changed(brain), undoes)
    except (Conflict, Forbidden) as refusal:
        return refusal.message
    return ""


def _live_with(version: FileVersion, brain: Brain) -> BrainDefinition:
    path = version.file.path
    if version.is_removal:
        raise Conflict(f"This version removed {path}. Choose one that has text.")
    restored = _checked(definition_of(brain.release_id).texts | {path: version.text})
    if path not in restored.files:
        raise Conflict(f"No manifest lists {path} now. Roll back the change that removed it.")
    return restored


def _live_without(release: Release, brain: Brain) -> BrainDefinition:
    if release.number == 1:
        raise Conflict("This is the brain's first release, so there is nothing to go back to.")
    return _checked(_texts_without(release, definition_of(brain.release_id).texts))


def _locked_for(actor: Actor, brain: Brain) -> Brain:
    actor.within(brain).require(Permission.DECIDE_ANY)
    return brain.locked()


def _texts_without(release: Release, texts: dict[str, str]) -> dict[str, str]:
    changes = changes_in(release)
    if all(texts.get(change.path, "") == change.before for change in changes):
        raise Conflict("This change has already been undone.")
    for change in changes:
        now = texts.get(change.path, "")
        if now in (change.version.text, change.before):
            texts[change.path] = change.before
        elif now and (added := _only_lists(change, changes)):
            texts[change.path] = without_item(now, relative(added, beside=change.path))
        else:
            raise Conflict(
                f"{change.path} has changed again since. Roll back the later change first, "
                "or restore a version from the file's history."
            )
    return {path: text for path, text in texts.items() if text}


def _only_lists(change: FileChange, changes: list[FileChange]) -> str | None:
    """The file that an agent added, if this change did no more than list it in a manifest."""
    version = change.version
    if version.release.cause != ReleaseCause.EDIT or version.file.kind not in LISTING_KINDS:
        return None
    added = [other.path for other in changes if not other.before]
    return added[0] if len(added) == 1 else None


def _checked(texts: dict[str, str]) -> BrainDefinition:
    try:
        return checked(texts).definition
    except InvalidBrain as error:
        raise Conflict(f"Going back would break the brain: {error.problems[0]}") from error


def _publish(
    actor: Actor, brain: Brain, definition: BrainDefinition, provenance: Provenance
) -> Release:
    _require_publishable(actor, brain, definition, undoes=provenance.undoes)
    return publish(actor=actor, brain=brain, definition=definition, provenance=provenance)


def _require_publishable(
    actor: Actor, brain: Brain, definition: BrainDefinition, undoes: Release | None
) -> None:
    live = definition_of(brain.release_id)
    if not changed_paths(live, definition):
        raise Conflict("That text is already live.")
    undoes_an_agent = undoes and undoes.cause == ReleaseCause.EDIT
    is_like_a_deploy = not undoes_an_agent and capability_changes(live, definition)
    if is_like_a_deploy and not actor.can(Permission.ADMINISTER):
        raise Forbidden("Going back changes what the brain may do, so it needs an admin.")
