"""Lists as `{rows, next_cursor}`, newest first."""

import heapq
from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter, inline_serializer
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import Actor
from accounts.models import BrainRecord
from accounts.queries import brains_visible_to, find_brain
from api.bodies import Shape, Text, whole_number
from api.lists import Listing, list_parameters
from api.people.view import WORKSPACE
from core.filtering import Filters
from core.limits import PAGE_ROWS
from core.paging import page_of

DEFAULT_ROWS = 100


def limit_of(request: Request) -> int:
    return whole_number(request.query_params, "limit", default=DEFAULT_ROWS, most=PAGE_ROWS)


def page_response(
    request: Request, rows: QuerySet[Any, Any], describe: Callable[[Any], object]
) -> Response:
    page = page_of(rows, limit=limit_of(request), cursor=request.query_params.get("cursor"))
    return Response({"rows": [describe(row) for row in page.rows], "next_cursor": page.next_cursor})


class AcrossBrains:
    """Every index begins with the brain, so one query over an organisation would sort it all."""

    def __init__(self, model: type[BrainRecord], filters: type[Filters]) -> None:
        self._model = model
        self._positions = Listing(
            model, filters, lambda rows: rows.values_list("created_at", "id", named=True)
        )

    def page(self, request: Request, actor: Actor) -> QuerySet[Any]:
        """The records of the requested page, and one more, from one brain or from all."""
        query, wanted = request.query_params, limit_of(request) + 1
        slug = query.get("brain")
        newest: list[tuple[Any, Any]] = []
        for brain in [find_brain(actor, slug)] if slug else brains_visible_to(actor):
            newest += self._positions.page(actor.within(brain), query, wanted).rows
        return self._model.objects.filter(id__in=[id for _, id in heapq.nlargest(wanted, newest)])


def page_parameters(filters: type[Filters] | None = None) -> list[OpenApiParameter]:
    """For the OpenAPI document, as is `page_shape`."""
    brain = OpenApiParameter("brain", description="A brain's slug. By default, all of them.")
    cursor = OpenApiParameter("cursor", description="The previous page's `next_cursor`.")
    return [WORKSPACE, *([brain] if filters else []), *list_parameters(filters), cursor]


def page_shape(row: type[Shape]) -> Any:
    fields = {"rows": row(many=True), "next_cursor": Text(allow_null=True)}
    return inline_serializer(f"{row.__name__}Page", fields)
