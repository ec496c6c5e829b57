"""Filter backends, which give a viewset's `filterset_class` the actor that it needs."""

import heapq
from typing import Any

from django.db.models import QuerySet
from django_filters.rest_framework.backends import DjangoFilterBackend
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from accounts.actor import Actor
from accounts.queries import brains_visible_to, find_brain
from core.paging import position_of, rows_for_page

BRAIN = OpenApiParameter("brain", description="A brain's slug. By default, all of them.")


class FilterBackend(DjangoFilterBackend):
    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> QuerySet[Any]:
        return self.matching(queryset, view, view.actor)

    def matching(self, queryset: QuerySet[Any], view: Any, actor: Actor) -> QuerySet[Any]:
        query = view.request.query_params
        filterset = view.filterset_class(query, queryset, actor=actor)
        # A form field is built for each filter, so those that were not asked for are left out.
        filterset.filters = {name: f for name, f in filterset.filters.items() if name in query}
        matched: QuerySet[Any] = filterset.matching()
        return matched


class AcrossBrainsBackend(FilterBackend):
    """Every index begins with the brain, so one query over an organisation would sort it all."""

    def filter_queryset(self, request: Request, queryset: Any, view: Any) -> QuerySet[Any]:
        """The records of the requested page, and one more, from one brain or from all."""
        actor, query, limit = view.actor, request.query_params, view.paginator.get_limit(request)
        slug, position = query.get("brain"), position_of(query.get("cursor"))
        newest: list[tuple[Any, ...]] = []
        for brain in [find_brain(actor, slug)] if slug else brains_visible_to(actor):
            within = actor.within(brain)
            rows = self.matching(view.queryset.visible_to(within), view, within)
            newest += rows_for_page(rows.values_list("created_at", "id"), position, limit=limit)
        ids = [id for _, id in heapq.nlargest(limit + 1, newest)]
        found: QuerySet[Any] = view.queryset.filter(id__in=ids)
        return found
