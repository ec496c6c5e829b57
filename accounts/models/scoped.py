"""Records that belong to one brain, and the only way to reach them from outside."""

from typing import Any, ClassVar, Protocol, Self, TypeVar
from uuid import UUID

from django.db import models

from accounts.models.brains import Brain
from accounts.models.records import Record
from core.errors import NotFound
from core.references import REFERENCE_LENGTH, is_reference, is_uuid, new_reference
from core.text import quoted

Row = TypeVar("Row", bound=models.Model, covariant=True)


class Reader(Protocol):
    @property
    def organisation_id(self) -> UUID: ...
    @property
    def brain(self) -> Brain | None: ...


class Scoped(models.QuerySet[Row]):
    def visible_to(self, actor: Reader) -> Self:
        if actor.brain is None:
            return self.filter(brain__organisation=actor.organisation_id)
        return self.filter(brain=actor.brain.id)

    def named(self, name: str | UUID) -> Self:
        """At most one record: the one with this id or reference."""
        name = str(name).strip().lower()
        if is_uuid(name):
            return self.filter(id=UUID(name))
        if is_reference(name) and issubclass(self.model, ReferencedRecord):
            return self.filter(reference=name)
        return self.none()

    def find(self, name: str | UUID, *, kind: str = "") -> Row:
        for record in self.named(name):
            return record
        kind = (kind or str(self.model._meta.verbose_name)).capitalize()
        raise NotFound(f"{kind} {quoted(str(name))} was not found.")


class BrainRecord(Record):
    # Each model has its own indexes that begin with the brain.
    brain = models.ForeignKey(Brain, models.PROTECT, related_name="+", db_index=False)

    objects = Scoped.as_manager()

    class Meta:
        abstract = True


class ReferencedRecord(BrainRecord):
    reference = models.CharField(max_length=REFERENCE_LENGTH, default=new_reference, editable=False)

    class Meta:
        abstract = True
        constraints: ClassVar[list[Any]] = [
            models.UniqueConstraint(fields=["reference"], name="%(class)s_reference")
        ]

    @property
    def label(self) -> str:
        return self.reference
