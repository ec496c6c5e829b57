"""Loading a brain's folder: check everything, then store all of it or none."""

from collections.abc import Collection, Mapping
from datetime import datetime

from django.db import transaction

from accounts.actor import Actor
from accounts.models import Brain
from accounts.operations.organisations import ensure_brain
from accounts.permissions import Permission
from brains import BrainDefinition, FileKind, LoadedBrain, Problem
from brains.advice import unset_variables
from brains.lock import read_lock
from brains.offered_names import check_offered_names
from brains.paths import is_brain_file
from brains.support import unsupported_features
from brains.system_tools import SYSTEM_TOOL_NAMES
from core.errors import Conflict
from core.transactions import atomically
from engine.releases.deploy_report import DeployReport
from engine.releases.model_choices import chosen_models
from engine.releases.publishing import checked, publish
from workflows.models import Release, ReleaseCause
from workflows.operations.releases import Provenance, changed_paths
from workflows.operations.variables import update_variables, zone_named
from workflows.queries.pulls import unseen_learning
from workflows.queries.releases import definition_of


@atomically
def deploy_brain(
    *,
    actor: Actor,
    slug: str,
    files: Mapping[str, str],
    variables: Mapping[str, str],
    unset: Collection[str] = (),
    dry_run: bool = False,
    force: bool = False,
    at: datetime | None = None,
) -> DeployReport:
    """Raises InvalidBrain with every error, or Conflict if the folder is stale."""
    actor.require(Permission.ADMINISTER)
    loaded = checked(files)
    check_offered_names(loaded)
    report = DeployReport(brain=slug, dry_run=dry_run)
    # A dry run is the real deploy, undone, so the two cannot disagree.
    with transaction.atomic():
        brain = ensure_brain(actor=actor, slug=slug)
        actor = actor.within(brain)
        live = definition_of(brain.release_id)
        report.overwritten = _learning_overwritten(brain, live, loaded.definition, files, force)
        report.skipped = _unlisted(files, loaded.definition)
        if not force and (newer := _newer_on_server(live, loaded.definition)):
            report.skipped |= newer
            loaded = checked(_keeping(newer, live, loaded.definition))
        report.variables = update_variables(
            actor=actor, brain=brain, variables=variables, unset=unset
        )
        _describe(report, live, loaded, brain)
        _set_zone(report, brain)
        if report.added or report.changed or report.retired:
            provenance = Provenance(
                ReleaseCause.DEPLOY, _summary(report), actor.name, forced=bool(report.overwritten)
            )
            publish(
                actor=actor, brain=brain, definition=loaded.definition, provenance=provenance, at=at
            )
        report.release = Release.objects.filter(brain=brain).count()
        transaction.set_rollback(dry_run)
    return report


def _learning_overwritten(
    brain: Brain,
    live: BrainDefinition,
    incoming: BrainDefinition,
    files: Mapping[str, str],
    force: bool,
) -> list[str]:
    changing = changed_paths(live, incoming)
    unseen = unseen_learning(brain, incoming.texts, read_lock(files))
    stale = {path: release for path, release in unseen.items() if path in changing}
    if stale and not force:
        lines = [
            f"  {path}: {release.cause} by {release.author} on {release.created_at:%Y-%m-%d}"
            for path, release in stale.items()
        ]
        fault = "Nothing was changed: this folder would undo what the brain has learned in"
        remedy = "Bring it up to date with `signalbox pull`, or overwrite these with --force."
        raise Conflict("\n".join([fault, *lines, remedy]))
    return list(stale)


def _unlisted(files: Mapping[str, str], brain: BrainDefinition) -> dict[str, str]:
    unlisted = (path for path in files if is_brain_file(path) and path not in brain.files)
    return dict.fromkeys(sorted(unlisted), "no manifest lists it")


def _newer_on_server(live: BrainDefinition, incoming: BrainDefinition) -> dict[str, str]:
    reasons = {}
    for path, new in incoming.files.items():
        old = live.files.get(path)
        if old and old.code == new.code and (old.version or 0) > (new.version or 0):
            reasons[path] = f"version {new.version} is older than the live {old.version}"
    return reasons


def _keeping(
    paths: Collection[str], live: BrainDefinition, incoming: BrainDefinition
) -> dict[str, str]:
    """The incoming files, with these as they are live, and whatever a kept manifest may list."""
    listable = (FileKind.SKILL, FileKind.TOOL)
    spare = {path: file.text for path, file in live.files.items() if file.kind in listable}
    return spare | incoming.texts | {path: live.files[path].text for path in paths}


def _describe(
    report: DeployReport, live: BrainDefinition, loaded: LoadedBrain, brain: Brain
) -> None:
    new = loaded.definition
    mode = new.manifest.learning_mode
    report.added = sorted(new.files.keys() - live.files.keys())
    report.retired = sorted(live.files.keys() - new.files.keys())
    report.changed = sorted(changed_paths(live, new) - {*report.added, *report.retired})
    report.unchanged = len(new.files) - len(report.added) - len(report.changed)
    report.runs_without_approval = {
        code: list(spec.triggers)
        for code, spec in new.workflows.items()
        if spec.runs_unattended(mode) or spec.grades_unattended(mode)
    }
    report.models = chosen_models(loaded, brain.variables())
    report.unsupported = unsupported_features(new, SYSTEM_TOOL_NAMES)
    report.warnings = sorted([*loaded.warnings, *unset_variables(loaded, brain.variables())])


def _set_zone(report: DeployReport, brain: Brain) -> None:
    written = brain.variables().get("TIMEZONE", "UTC")
    zone = brain.timezone if written == brain.timezone else zone_named(written)
    if zone is None:
        message = "TIMEZONE is not a time zone, so UTC is used."
        report.warnings.append(Problem(".env", 1, message, "Write one such as Europe/London."))
    if (zone or "UTC") != brain.timezone:
        brain.change(timezone=zone or "UTC")


def _summary(report: DeployReport) -> str:
    paths = [*report.added, *report.changed, *report.retired]
    return f"Deployed {paths[0]}" if len(paths) == 1 else f"Deployed {len(paths)} files"
