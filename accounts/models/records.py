from typing import Any, Self

from django.db import models
from django.utils import timezone

from core.references import new_id


class BaseModel(models.Model):
    """Writes say whether they add a row or change one, which `save` would have to find out."""

    class Meta:
        abstract = True

    def insert(self) -> Self:
        self.save(force_insert=True)
        return self

    def change(self, **values: Any) -> None:
        """Store these fields and no others."""
        for field, value in values.items():
            setattr(self, field, value)
        self.save(update_fields=values)


class Record(BaseModel):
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

    @property
    def subject_type(self) -> str:
        """What the event log calls this kind of record."""
        return self._meta.model_name or ""

    def locked(self) -> Self:
        """This record as it stands now, kept from other writers until the transaction ends."""
        return type(self)._default_manager.select_for_update(no_key=True).get(pk=self.pk)
