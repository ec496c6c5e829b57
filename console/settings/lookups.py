"""Finding the records that belong to an organisation rather than to a brain."""

from typing import TypeVar

from django.db.models import Model, QuerySet

from core.errors import NotFound

Row = TypeVar("Row", bound=Model)


def one_of(rows: QuerySet[Row], key: object) -> Row:
    found = rows.filter(pk=key).first()
    if found is None:
        raise NotFound(f"That {rows.model._meta.verbose_name} was not found.")
    return found
