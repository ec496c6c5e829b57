"""Acting on several items. Each is listed first, and then decided at the revision listed."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models.functions import Coalesce, Left
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from accounts.queries import active_members
from approvals.models import ApprovalRequest, RequestType
from console.cards.actions import ScriptAction, revision_in
from console.previews import PAGE_CHARACTERS, Preview
from console.views import PAGE_SIZE
from core.errors import Invalid, SignalboxError, not_one_of
from engine.decisions import approve, assign, reject
from engine.feed.triage import set_state
from feed.models import Item, ItemState
from feed.queries.items import items_within_reach, valid_ids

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
    request: ApprovalRequest | None = None
    # The entry, which the task's workflow may act on, or the agent's reason for asking.
    body: Preview | None = None

    @property
    def revision(self) -> int:
        return self.request.revision if self.request else 0

    def needs_own_card(self, verb: str) -> bool:
        if verb in ("read", "archive"):
            return verb == "archive" and self.item.is_decision
        if not (self.request and self.request.is_pending):
            return True
        if verb == "assign":
            return False
        is_manual = self.request.is_task and not self.request.tool
        needs_a_person = verb == "approve" and (self.request.wants_answer or is_manual)
        return needs_a_person or self.request.type == RequestType.INPUT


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
        room = PAGE_CHARACTERS // max(len(items), 1)
        # Read with the revision, so that the text shown is the one that the approval names.
        text = Left(Coalesce("task__entry__body", "item__body"), room + 1)
        found = ApprovalRequest.objects.filter(item__in=items).select_related("task")
        lines = {
            each.item_id: (each, Preview.of(each.text, room)) for each in found.annotate(text=text)
        }
        return [Line(item, *lines.get(item.id, ())) for item in items]


def _known(verb: str) -> str:
    if verb not in DONE:
        raise not_one_of(DONE, field="verb")
    return verb
