"""A brain's files, every version they have had, and the releases that made those versions."""

from django.db import models

from accounts.models import BrainRecord
from brains.paths import LONGEST_PATH
from core.limits import CODE_CHARACTERS
from core.references import REFERENCE_LENGTH
from workflows.models.runs import Run, Workflow


class ReleaseCause(models.TextChoices):
    DEPLOY = "deploy"
    EDIT = "edit"
    ROLLBACK = "rollback"


class Release(BrainRecord):
    """The brain after one deploy, edit or rollback, and who was behind that. Never changes."""

    number = models.PositiveIntegerField()
    cause = models.CharField(max_length=10, choices=ReleaseCause)
    summary = models.TextField()
    author = models.TextField()
    # A deploy that was told to overwrite what the brain had learned.
    forced = models.BooleanField(default=False)
    undoes = models.ForeignKey("self", models.PROTECT, null=True, related_name="rollbacks")

    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="releases")
    task_reference = models.CharField(max_length=REFERENCE_LENGTH, blank=True)
    entry_reference = models.CharField(max_length=REFERENCE_LENGTH, blank=True)
    approver = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["brain", "number"], name="release_number")]
        indexes = [
            models.Index(fields=["brain", "created_at", "id"], name="releases_newest"),
            models.Index(fields=["brain", "entry_reference"], name="releases_of_entry"),
        ]

    @property
    def label(self) -> str:
        return f"release {self.number}"


class BrainFile(BrainRecord):
    path = models.CharField(max_length=LONGEST_PATH)
    kind = models.CharField(max_length=20)
    code = models.TextField()
    title = models.TextField()
    # Of the newest version.
    number = models.PositiveIntegerField()
    updated_at = models.DateTimeField()
    is_removed = models.BooleanField(default=False)

    class Meta:
        verbose_name = "file"
        constraints = [models.UniqueConstraint(fields=["brain", "path"], name="file_path")]

    @property
    def label(self) -> str:
        return self.path


class FileVersion(BrainRecord):
    """A file's text from `release` up to the release numbered `replaced_in`.

    A release therefore stores only what it changed. Removing a file is a version with no text.
    """

    file = models.ForeignKey(BrainFile, models.PROTECT, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    digest = models.CharField(max_length=64)
    release = models.ForeignKey(Release, models.PROTECT, related_name="versions")
    replaced_in = models.PositiveIntegerField(null=True)

    class Meta:
        verbose_name = "version"
        constraints = [models.UniqueConstraint(fields=["file", "number"], name="version_number")]
        indexes = [models.Index(fields=["brain", "replaced_in"], name="versions_in_force")]

    @property
    def is_removal(self) -> bool:
        return not self.text


class WorkflowChange(BrainRecord):
    """A moment from which a workflow behaved differently: a mark on its chart."""

    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="changes", db_index=False)
    version = models.CharField(max_length=CODE_CHARACTERS)
    at = models.DateTimeField()
    # None for a new version of an agent that runs elsewhere.
    release = models.ForeignKey(Release, models.PROTECT, null=True, related_name="changes")

    class Meta:
        verbose_name = "change"
        constraints = [
            models.UniqueConstraint(
                fields=["workflow", "version"],
                condition=models.Q(release=None),
                name="one_mark_per_outside_version",
            )
        ]
        indexes = [models.Index(fields=["workflow", "at"], name="changes_of_workflow")]
