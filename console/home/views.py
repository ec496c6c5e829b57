from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from approvals.queries.waiting import approvals_for
from console.errors import is_from_script
from console.site import site
from console.views import Page
from console.workflows.summaries import summaries_of
from feed.queries.items import Order, list_items
from traces.queries.spans import has_traces
from worker.heartbeats import worker_is_alive
from workflows.models import Run, RunStatus
from workflows.queries.workflows import active_workflows

_ROWS = 6
_WORKFLOW_ROWS = 12
# Counting stops here, so that a backlog cannot slow the page that shows it.
_MOST_COUNTED = 1_000
_UNFINISHED = (RunStatus.RUNNING, RunStatus.QUEUED, RunStatus.AWAITING_INPUT)


class Connect(Page):
    """The lines to paste into an agent that runs elsewhere."""

    section = "workflows"

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.render("console/home/connect.html", title="Connect an agent", **self.signs())

    def signs(self) -> dict[str, Any]:
        runs = Run.objects.filter(brain=self.brain).order_by("-created_at", "-id")
        return {
            "address": self.request.build_absolute_uri("/").rstrip("/"),
            "has_traces": has_traces(self.brain),
            "latest_run": runs.values("reference", "workflow__name", "created_at").first(),
        }


class FirstSign(Connect):
    def get(self, request: HttpRequest) -> HttpResponse:
        return self.render("console/home/first_sign.html", **self.signs())


class Home(Connect):
    section = "home"

    def get(self, request: HttpRequest) -> HttpResponse:
        summaries = summaries_of(self.brain, active_workflows(self.actor))
        feed = list_items(member=self.member, state="active", order=Order.URGENT, limit=_ROWS)
        runs = Run.objects.filter(brain=self.brain).order_by("-created_at", "-id")
        brief = runs.values("reference", "status", "created_at", "workflow__name")
        unfinished = [run for each in _UNFINISHED for run in brief.filter(status=each)[:_ROWS]]
        return self.render(
            "console/home/glance.html" if is_from_script(request) else "console/home/home.html",
            title=self.brain.name,
            worker_is_alive=worker_is_alive(),
            feed=feed,
            waiting_count=_count(approvals_for(self.actor)),
            own_count=_count(approvals_for(self.actor, "mine")),
            summaries=summaries[:_WORKFLOW_ROWS],
            columns=site.model_admins["workflows"].get_columns(self.request, summaries),
            workflow_count=len(summaries),
            worse_count=sum(each.is_worse for each in summaries),
            run_counts={each.name: _count(runs.filter(status=each)) for each in _UNFINISHED},
            unfinished=unfinished[:_ROWS],
            **({} if summaries else self.signs()),
        )


def _count(rows: QuerySet[Any]) -> str:
    count = rows.order_by()[: _MOST_COUNTED + 1].count()
    return f"{_MOST_COUNTED:,}+" if count > _MOST_COUNTED else f"{count:,}"
