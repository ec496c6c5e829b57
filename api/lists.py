"""Lists as arrays, newest first, with the next page in a Link header."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.actor import Actor
from accounts.models.scoped import BrainRecord
from api.bodies import whole_number
from core.filtering import Filters
from core.limits import PAGE_ROWS
from core.paging import Page, page_of

Rows = QuerySet[Any, Any]
Describe = Callable[[Any], object]


class Listing:
    """A list that programs poll. Its SQL is compiled once for each set of choice filters."""

    def __init__(
        self, model: type[BrainRecord], filters: type[Filters], select: Callable[[Rows], Rows]
    ) -> None:
        self._model, self._filters, self._select = model, filters, select

    def response(self, request: Request, actor: Actor, describe: Describe) -> Response:
        page = self.page(actor, request.query_params, _limit_in(request))
        return _response(request, page, describe)

    def page(self, actor: Actor, query: Mapping[str, Any], limit: int) -> Page[Any]:
        rows = self._filters(query, actor=actor).matching()
        return page_of(self._select(rows), limit=limit, cursor=query.get("cursor"))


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
