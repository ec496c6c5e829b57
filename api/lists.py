"""Lists as arrays, newest first, with the next page in a Link header."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import Actor
from accounts.models.scoped import BrainRecord, Reach, reach_of
from api.bodies import whole_number
from core.compiled import compiled
from core.filtering import Filters
from core.limits import PAGE_ROWS
from core.paging import Page, Position, page_from, page_of, position_of, rows_for_page

Rows = QuerySet[Any, Any]
Describe = Callable[[Any], object]


class Listing:
    """A list that programs poll. Its SQL is compiled once for each set of choice filters."""

    def __init__(
        self, model: type[BrainRecord], filters: type[Filters], select: Callable[[Rows], Rows]
    ) -> None:
        self._model, self._filters, self._select = model, filters, select
        self._reader_of = lru_cache(16)(self._compile)

    def response(self, request: Request, actor: Actor, describe: Describe) -> Response:
        page = self.page(actor, request.query_params, _limit_in(request))
        return _response(request, page, describe)

    def page(self, actor: Actor, query: Mapping[str, Any], limit: int) -> Page[Any]:
        choices, cursor = self._filters.choices_in(query), query.get("cursor")
        if choices is None:
            rows = self._filters(query, actor=actor).matching()
            return page_of(self._select(rows), limit=limit, cursor=cursor)
        found = self._reader_of(limit)(reach_of(actor), position_of(cursor), **choices)
        return page_from(found, limit=limit)

    def _compile(self, limit: int) -> Callable[..., list[Any]]:
        def page(reach: Reach, position: Position | None, /, **choices: Any) -> Rows:
            rows = self._model.objects.within(*reach).filter(**choices)
            return rows_for_page(self._select(rows), position, limit=limit)

        # A plan that suits a common status could read the whole table for a rare one.
        return compiled(page, prepare=False)


def list_response(request: Request, rows: Rows, describe: Describe) -> Response:
    page = page_of(rows, limit=_limit_in(request), cursor=request.query_params.get("cursor"))
    return _response(request, page, describe)


def _limit_in(request: Request) -> int:
    return whole_number(request.query_params, "limit", default=PAGE_ROWS, most=PAGE_ROWS)


def _response(request: Request, page: Page[Any], describe: Describe) -> Response:
    response = Response([describe(row) for row in page.rows])
    if page.next_cursor:
        following = request.query_params.copy()
        following["cursor"] = page.next_cursor
        response["Link"] = (
            f'<{request.build_absolute_uri("?" + following.urlencode())}>; rel="next"'
        )
    return response


def list_parameters(filters: type[Filters] | None = None) -> list[OpenApiParameter]:
    """For the OpenAPI document."""
    declared = filters.declared_filters if filters else {}
    return [
        *(
            OpenApiParameter(
                name,
                enum=[value for value, _ in each.extra.get("choices", [])] or None,
                description=each.extra.get("help_text", ""),
            )
            for name, each in declared.items()
        ),
        OpenApiParameter("limit", {"type": "integer", "minimum": 1, "maximum": PAGE_ROWS}),
        OpenApiParameter("cursor", description="From the previous page's Link header."),
    ]
