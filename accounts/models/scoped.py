"""Records that belong to one brain, and the only way to reach them from outside."""

from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar
from uuid import UUID

from django.db import models

from accounts.models.brains import Brain
from accounts.models.records import Record
from core.compiled import compiled
from core.errors import NotFound
from core.references import REFERENCE_LENGTH, is_reference, is_uuid, new_reference
from core.text import quoted

Row = TypeVar("Row", bound=models.Model, covariant=True)
# An organisation's id, and one of its brains' if the reader is held to that.
Reach = tuple[UUID, UUID | None]


class Reader(Protocol):
    @property
    def organisation_id(self) -> UUID: ...
    @property
    def brain(self) -> Brain | None: ...


class Scoped(models.QuerySet[Row]):
    def visible_to(self, actor: Reader) -> Self:
        return self.within(*reach_of(actor))

    def within(self, organisation_id: UUID, brain_id: UUID | None) -> Self:
        if brain_id is None:
            return self.filter(brain__organisation=organisation_id)
        return self.filter(brain=brain_id)

    def named(self, name: str | UUID) -> Self:
        """At most one record: the one with this id or reference."""
        lookup = _lookup_of(self.model, name)
        return self.filter(**lookup) if lookup else self.none()

    def find(self, name: str | UUID) -> Row:
        for record in self.named(name):
            return record
        raise _not_found(self.model, name)


class Finder(Generic[Row]):
    """`rows.visible_to(actor).find(name)`, compiled, for records that are often asked for."""

    def __init__(self, rows: Scoped[Row]) -> None:
        def narrowed(reach: Reach, /, **lookup: Any) -> Scoped[Row]:
            return rows.within(*reach).filter(**lookup)

        self._model = rows.model
        self._read = compiled(narrowed)

    def matching(self, actor: Reader, **lookup: str | UUID) -> list[Row]:
        return self._read(reach_of(actor), **lookup)

    def find(self, actor: Reader, name: str | UUID) -> Row:
        lookup = _lookup_of(self._model, name)
        for record in self.matching(actor, **lookup) if lookup else ():
            return record
        raise _not_found(self._model, name)


def reach_of(actor: Reader) -> Reach:
    return actor.organisation_id, actor.brain.id if actor.brain else None


def _lookup_of(model: type[models.Model], name: str | UUID) -> dict[str, str | UUID]:
    name = str(name).strip().lower()
    if is_uuid(name):
        return {"id": UUID(name)}
    if is_reference(name) and issubclass(model, ReferencedRecord):
        return {"reference": name}
    return {}


def _not_found(model: type[models.Model], name: str | UUID) -> NotFound:
    kind = str(model._meta.verbose_name).capitalize()
    return NotFound(f"{kind} {quoted(str(name))} was not found.")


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
