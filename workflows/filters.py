from datetime import date

import django_filters
from django.db.models import QuerySet

from core.filtering import CreatedSince, Filters, OneOf
from workflows.days import span_of_days
from workflows.models import Band, Origin, Run, RunStatus
from workflows.queries.workflows import workflow_ids


class RunFilter(Filters):
    workflow = django_filters.CharFilter(method="of_workflow")
    status = OneOf(choices=RunStatus.choices)
    band = OneOf(choices=Band.choices)
    origin = OneOf(choices=Origin.choices)
    created_since = CreatedSince()
    day = django_filters.DateFilter(method="on_day")

    def visible(self) -> QuerySet[Run]:
        return Run.objects.visible_to(self.actor)

    def of_workflow(self, runs: QuerySet[Run], _: str, code: str) -> QuerySet[Run]:
        return runs.filter(workflow__in=workflow_ids(self.actor, code))

    def on_day(self, runs: QuerySet[Run], _: str, day: date) -> QuerySet[Run]:
        start, end = span_of_days(day, day, self.actor.own_brain.zone)
        return runs.filter(created_at__gte=start, created_at__lt=end)
