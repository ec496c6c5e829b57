from datetime import date

import django_filters
from django.db.models import F, QuerySet

from core.filtering import CreatedSince, Filters, OneOf
from core.paging import paged_by
from workflows.days import span_of_days
from workflows.models import Band, Origin, Run, RunStatus
from workflows.queries.workflows import workflow_ids


class RunFilter(Filters):
    workflow = django_filters.CharFilter(method="of_workflow")
    version = django_filters.CharFilter()
    status = OneOf(choices=RunStatus.choices)
    band = OneOf(field_name="headline__band", choices=Band.choices)
    origin = OneOf(choices=Origin.choices)
    created_since = CreatedSince()
    day = django_filters.DateFilter(method="on_day")

    def visible(self) -> QuerySet[Run]:
        return Run.objects.visible_to(self.actor)

    def filter_queryset(self, queryset: QuerySet[Run]) -> QuerySet[Run]:
        runs: QuerySet[Run] = super().filter_queryset(queryset)
        return self._by_headline(runs) if self.form.cleaned_data.get("band") else runs

    def of_workflow(self, runs: QuerySet[Run], _: str, code: str) -> QuerySet[Run]:
        return runs.filter(workflow__in=workflow_ids(self.actor, code))

    def on_day(self, runs: QuerySet[Run], _: str, day: date) -> QuerySet[Run]:
        start, end = span_of_days(day, day, self.actor.own_brain.zone)
        return runs.filter(created_at__gte=start, created_at__lt=end)

    def _by_headline(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        """The same runs, described so that a page of them is one range of a headline's index."""
        given = self.form.cleaned_data
        runs = runs.filter(headline__brain=F("brain"))
        if code := given.get("workflow"):
            runs = runs.filter(headline__workflow__in=workflow_ids(self.actor, code))
        if since := given.get("created_since"):
            runs = runs.filter(headline__run_created_at__gte=since)
        if day := given.get("day"):
            span = span_of_days(day, day, self.actor.own_brain.zone)
            runs = runs.filter(headline__run_created_at__range=span)
        return paged_by(runs, time="headline__run_created_at", id="headline__run_id")
