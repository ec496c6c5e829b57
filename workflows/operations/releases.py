"""Making a checked brain the live one."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max
from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Brain
from brains import BrainDefinition
from brains.lock import digest_of
from core.transactions import atomically
from workflows.models import (
    BrainFile,
    FileVersion,
    Release,
    ReleaseCause,
    Run,
    Workflow,
)
from workflows.operations.marks import mark_workflows
from workflows.queries.releases import definition_of


@dataclass(frozen=True)
class Provenance:
    """Why a release was made, and the work and people behind it."""

    cause: ReleaseCause
    summary: str
    author: str
    run: Run | None = None
    task_reference: str = ""
    entry_reference: str = ""
    approver: str = ""
    forced: bool = False
    undoes: Release | None = None


@atomically
def publish_release(
    *,
    actor: Actor,
    brain: Brain,
    definition: BrainDefinition,
    provenance: Provenance,
    at: datetime | None = None,
) -> Release:
    """Store what differs from the live release. The caller has checked it and locked the brain."""
    before = definition_of(brain.release_id)
    paths = changed_paths(before, definition)
    newest = Release.objects.filter(brain=brain).aggregate(number=Max("number", default=0))
    release = Release.objects.create(
        brain=brain,
        number=newest["number"] + 1,
        created_at=at or timezone.now(),
        **vars(provenance),
    )
    _store_versions(release, definition, paths)
    mark_workflows(release, before, definition, paths)
    _update_workflows(release, definition)
    brain.change(
        release_id=release.id,
        name=definition.manifest.name,
        description=definition.manifest.description,
        learning_mode=definition.manifest.learning_mode,
        updated_at=release.created_at,
    )
    record_event(
        actor=actor,
        subject=release,
        verb="published",
        cause=release.cause,
        summary=release.summary,
        approver=release.approver,
    )
    return release


def changed_paths(before: BrainDefinition, after: BrainDefinition) -> set[str]:
    paths = before.files.keys() | after.files.keys()
    return {path for path in paths if before.files.get(path) != after.files.get(path)}


def _store_versions(release: Release, definition: BrainDefinition, paths: set[str]) -> None:
    known = BrainFile.objects.filter(brain=release.brain_id, path__in=paths)
    files = {file.path: file for file in known}
    replaced = FileVersion.objects.filter(file__in=files.values(), replaced_in=None)
    replaced.update(replaced_in=release.number)
    versions = []
    for path in sorted(paths):
        file = files.setdefault(path, BrainFile(brain_id=release.brain_id, path=path, number=0))
        listed = definition.files.get(path)
        if listed:
            file.kind, file.code, file.title = listed.kind, listed.code, listed.title
        file.number += 1
        file.updated_at, file.is_removed = release.created_at, listed is None
        text = listed.text if listed else ""
        versions.append(
            FileVersion(
                brain_id=release.brain_id,
                file=file,
                number=file.number,
                text=text,
                digest=digest_of(text),
                release=release,
                created_at=release.created_at,
            )
        )
    BrainFile.objects.bulk_create(
        files.values(),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["kind", "code", "title", "number", "updated_at", "is_removed"],
    )
    FileVersion.objects.bulk_create(versions)


def _update_workflows(release: Release, definition: BrainDefinition) -> None:
    Workflow.objects.bulk_create(
        [
            Workflow(
                brain_id=release.brain_id,
                code=spec.code,
                name=spec.name,
                description=spec.description,
                type=spec.type,
                version=spec.version,
                created_at=release.created_at,
            )
            for spec in definition.workflows.values()
        ],
        update_conflicts=True,
        unique_fields=["brain", "code"],
        update_fields=["name", "description", "type", "version", "is_external", "retired_at"],
    )
    live = Workflow.objects.filter(brain=release.brain_id, is_external=False, retired_at=None)
    live.exclude(code__in=definition.workflows).update(retired_at=release.created_at)
