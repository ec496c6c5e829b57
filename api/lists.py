"""Lists as arrays, newest first, with the next page in a Link header."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import whole_number
from core.filtering import Filters
from core.limits import PAGE_ROWS
from core.paging import page_of


def list_response(
    request: Request, rows: QuerySet[Any, Any], describe: Callable[[Any], object]
) -> Response:
    query = request.query_params
    limit = whole_number(query, "limit", default=PAGE_ROWS, most=PAGE_ROWS)
    page = page_of(rows, limit=limit, cursor=query.get("cursor"))
    response = Response([describe(row) for row in page.rows])
    if page.next_cursor:
        following = query.copy()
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
