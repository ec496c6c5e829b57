import django_filters
from django.db.models import F, QuerySet

from accounts.models import Member
from core.filtering import CreatedSince, Filters, OneOf
from core.paging import paged_by
from inbox.models import Entry, EntryStatus, Task, TaskStatus
from workflows.queries.workflows import workflow_ids


class EntryFilter(Filters):
    status = OneOf(choices=EntryStatus.choices)
    routing_type = django_filters.CharFilter()
    created_since = CreatedSince()

    def visible(self) -> QuerySet[Entry]:
        return Entry.objects.visible_to(self.actor)


class TaskFilter(Filters):
    status = OneOf(choices=TaskStatus.choices)
    entry_id = django_filters.CharFilter(method="of_entry")
    workflow = django_filters.CharFilter(method="of_workflow")
    assigned_to = django_filters.CharFilter(
        method="of_assignee", help_text="An email address, `me` or `nobody`."
    )
    created_since = CreatedSince()

    def visible(self) -> QuerySet[Task]:
        return Task.objects.visible_to(self.actor)

    def of_entry(self, tasks: QuerySet[Task], _: str, name: str) -> QuerySet[Task]:
        return tasks.filter(entry__in=Entry.objects.visible_to(self.actor).named(name))

    def of_workflow(self, tasks: QuerySet[Task], _: str, code: str) -> QuerySet[Task]:
        return tasks.filter(workflow__in=workflow_ids(self.actor, code))

    def of_assignee(self, tasks: QuerySet[Task], _: str, who: str) -> QuerySet[Task]:
        if who == "nobody":
            return tasks.filter(request__assignee=None)
        members = Member.objects.filter(organisation=self.actor.organisation_id)
        named = (
            members.filter(id=self.actor.id)
            if who == "me"
            else members.filter(user__email=who.lower())
        )
        # Read apart, and paged by the request, so that a page is one range of the request's index.
        theirs = tasks.filter(request__assignee__in=list(named), request__brain=F("brain"))
        return paged_by(theirs, time="request__created_at", id="request__id")
