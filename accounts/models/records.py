from typing import Any, Self, TypeVar
from uuid import UUID

from django.db import models
from django.utils import timezone

from core.compiled import compiled
from core.references import new_id
from core.rows import insert_row, update_row

Kind = TypeVar("Kind", bound=models.Model)


class Record(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """What the event log calls this record."""
        return str(self.id)

    def locked(self) -> Self:
        """This record as it stands now, kept from other writers until the transaction ends."""
        found: list[Self] = _locked(type(self), self.pk)
        for record in found:
            return record
        raise self.DoesNotExist(f"{type(self).__name__} {self.pk} is no longer stored.")

    def insert(self) -> Self:
        """Store this new record: `objects.create` at a fraction of the cost."""
        insert_row(self)
        return self

    def change(self, **values: Any) -> None:
        """Store these fields and no others."""
        for field, value in values.items():
            setattr(self, field, value)
        if values:
            update_row(self, values)


@compiled
def _locked(model: type[Kind], record_id: UUID) -> models.QuerySet[Kind]:
    return model._base_manager.select_for_update(no_key=True).filter(pk=record_id)
