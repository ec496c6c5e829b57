"""Keyset pages, newest first, in the form that each API gives them."""

from typing import Any

from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

from api.fields import whole_number
from core.limits import PAGE_ROWS
from core.paging import page_of


class KeysetPagination(BasePagination):
    default_limit: int
    cursor_description: str

    def get_limit(self, request: Request) -> int:
        query = request.query_params
        return whole_number(query, "limit", default=self.default_limit, most=PAGE_ROWS)

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        cursor = request.query_params.get("cursor")
        page = page_of(queryset, limit=self.get_limit(request), cursor=cursor)
        self.request, self.next_cursor = request, page.next_cursor
        return page.rows

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        limit = {"type": "integer", "minimum": 1, "maximum": PAGE_ROWS}
        cursor = {"schema": {"type": "string"}, "description": self.cursor_description}
        return [
            {"name": "limit", "in": "query", "schema": limit},
            {"name": "cursor", "in": "query", **cursor},
        ]


class LinkPagination(KeysetPagination):
    """An array, with the next page in a Link header."""

    default_limit = PAGE_ROWS
    cursor_description = "From the previous page's Link header."

    def get_paginated_response(self, data: Any) -> Response:
        if not self.next_cursor:
            return Response(data)
        query = self.request.query_params.copy()
        query["cursor"] = self.next_cursor
        following = self.request.build_absolute_uri(f"?{query.urlencode()}")
        return Response(data, headers={"Link": f'<{following}>; rel="next"'})


class RowsPagination(KeysetPagination):
    default_limit = 100
    cursor_description = "The previous page's `next_cursor`."

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"rows": data, "next_cursor": self.next_cursor})

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        properties = {"rows": schema, "next_cursor": {"type": ["string", "null"]}}
        return {"type": "object", "properties": properties, "required": list(properties)}
