"""Acting on several items. Each is listed first, and then decided at the revision listed."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from accounts.queries import active_members
from approvals.models import Waitpoint, WaitpointType
from console.cards.actions import ScriptAction, revision_in
from console.previews import PAGE_CHARACTERS, Preview
from console.views import PAGE_SIZE
from core.errors import Invalid, SignalboxError, not_one_of
from engine.feed.deciding import approve, assign, reject
from engine.feed.triage import set_state
from feed.models import Item, ItemKind, ItemState
from feed.queries.items import items_within_reach, valid_ids
from inbox.models import Task

DONE = {
    "approve": "Approved",
    "reject": "Rejected",
    "assign": "Assigned",
    "archive": "Archived",
    "read": "Marked read",
}


@dataclass(frozen=True)
class Line:
    item: Item
    task: Task | None
    waitpoint: Waitpoint | None
    # The entry, which the task's workflow may act on, or the agent's reason for asking.
    body: Preview

    @property
    def revision(self) -> int:
        source = self.task or self.waitpoint
        return source.revision if source else 0

    def needs_own_card(self, verb: str) -> bool:
        if verb in ("read", "archive"):
            return verb == "archive" and self.item.is_decision
        if not (self.item.is_open and (self.task or self.waitpoint)):
            return True
        if verb == "assign":
            return False
        is_question = self.waitpoint and self.waitpoint.type == WaitpointType.QUESTION
        is_manual = self.task and not self.task.workflow_id
        needs_a_person = verb == "approve" and bool(is_question or is_manual)
        return needs_a_person or self.item.kind == ItemKind.RUN_NEEDS_HUMAN


class Bulk(ScriptAction):
    def get(self, request: HttpRequest) -> HttpResponse:
        verb = _known(request.GET.get("verb", ""))
        lines = self._lines(request.GET.getlist("item"))
        return self.render(
            "console/feed/bulk_confirmation.html",
            verb=verb,
            lines=[line for line in lines if not line.needs_own_card(verb)],
            left_out=[line for line in lines if line.needs_own_card(verb)],
            members=active_members(self.member.organisation_id),
        )

    def perform(self) -> HttpResponse:
        verb = _known(self.typed("verb"))
        revisions = dict(each.partition(":")[::2] for each in self.request.POST.getlist("item"))
        items, refused = self._items(list(revisions)), []
        for item in items:
            try:
                self._apply(verb, item, revision_in(revisions.get(str(item.id), "")))
            except SignalboxError as refusal:
                refused.append((item, refusal.message))
        done = len(items) - len(refused)
        message = f"{DONE[verb]} {done} of {len(revisions)}."
        context = {"message": message, "refused": refused}
        html = render_to_string("console/feed/bulk_outcome.html", context) if refused else ""
        return JsonResponse({"message": message, "html": html})

    def _apply(self, verb: str, item: Item, revision: int) -> None:
        actor, source_id, words = self.reader, item.source_id, self.typed("reason")
        calls: dict[str, Callable[[], object]] = {
            "approve": lambda: approve(
                actor=actor, source_id=source_id, revision=revision, reason=words
            ),
            "reject": lambda: reject(
                actor=actor, source_id=source_id, revision=revision, reason=words
            ),
            "assign": lambda: assign(actor=actor, source_id=source_id, email=self.typed("email")),
            "archive": lambda: set_state(
                actor=actor, item_id=item.id, state=ItemState.RESOLVED, resolved_action="archived"
            ),
            "read": lambda: set_state(actor=actor, item_id=item.id, state=ItemState.READ),
        }
        calls[verb]()

    def _items(self, ids: list[str]) -> list[Item]:
        if not 1 <= len(ids) <= PAGE_SIZE:
            raise Invalid(f"Tick from 1 to {PAGE_SIZE} rows.")
        items = items_within_reach(self.reader).filter(id__in=valid_ids(ids))
        return list(items.defer("body", "payload").order_by("urgency", "id"))

    def _lines(self, ids: list[str]) -> list[Line]:
        items = self._items(ids)
        sources = [item.source_id for item in items if item.is_decision]
        named = Task.objects.filter(reference__in=sources).select_related("workflow")
        room = PAGE_CHARACTERS // max(len(items), 1)
        # Read with the revision, so that the body shown is the one that the approval names.
        named = named.annotate(body=Left("entry__body", room + 1))
        reasons = Item.objects.filter(id__in=[item.id for item in items])
        bodies = dict(reasons.values_list("source_id", Left("body", room + 1)))
        bodies |= {each.reference: each.body for each in named}
        tasks = {each.reference: each for each in named}
        found = Waitpoint.objects.filter(id__in=valid_ids(sources))
        waitpoints = {each.source_id: each for each in found}
        return [
            Line(
                item,
                tasks.get(item.source_id),
                waitpoints.get(item.source_id),
                Preview.of(bodies[item.source_id], room),
            )
            for item in items
        ]


def _known(verb: str) -> str:
    if verb not in DONE:
        raise not_one_of(DONE, field="verb")
    return verb
