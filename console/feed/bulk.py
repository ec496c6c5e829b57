"""Acting on several items. Each is listed first, and then decided at the revision listed."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Coalesce, Left
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from approvals.models import ApprovalRequest, RequestType
from approvals.policy import policy_for
from console.cards.actions import ScriptAction, assignee_in, revision_in
from console.cards.card import assignees_for
from console.previews import PAGE_CHARACTERS, Preview
from console.views import PAGE_SIZE
from core.errors import Invalid, SignalboxError, not_one_of
from engine.decisions import approve, assign, reject
from engine.feed.triage import set_state
from feed.models import Item, ItemState
from feed.operations.triage import is_news
from feed.queries.items import items_within_reach, valid_ids

DONE = {
    "approve": "Approved",
    "reject": "Rejected",
    "assign": "Assigned",
    "archive": "Archived",
    "read": "Marked read",
}
# An approval that is not the last one needed.
SIGNED = "Signed"


@dataclass(frozen=True)
class Line:
    item: Item
    request: ApprovalRequest | None
    # The entry, which the task's workflow may act on, the agent's reason for asking, or the news.
    body: Preview
    # An edit, a note or a reason that was typed on its card.
    has_draft: bool

    @property
    def revision(self) -> int:
        return self.request.revision if self.request else 0

    def obstacle(self, verb: str) -> str:
        """Why it must be dealt with on its own card, if it must."""
        request = self.request
        if verb in ("read", "archive"):
            return "it needs a decision" if verb == "archive" and not is_news(self.item) else ""
        if not (request and (request.is_pending or (verb == "reject" and request.is_revocable))):
            return "it waits for no decision"
        if self.has_draft:
            return "you have not sent what you typed on it"
        if verb != "assign" and request.type == RequestType.INPUT:
            return "its run needs an answer"
        if verb == "approve" and request.wants_answer:
            return "it needs an answer"
        is_manual = request.is_task and not request.tool
        return "it is for a person to do" if verb == "approve" and is_manual else ""


class Bulk(ScriptAction):
    def get(self, request: HttpRequest) -> HttpResponse:
        verb = _known(request.GET.get("verb", ""))
        ticked = self._lines(request.GET.getlist("item"), drafts=request.GET.getlist("draft"))
        lines = [line for line in ticked if not line.obstacle(verb)]
        to_assign = [line.request for line in lines if line.request and verb == "assign"]
        return self.render(
            "console/feed/bulk_confirmation.html",
            verb=verb,
            lines=lines,
            left_out=[(line.item, why) for line in ticked if (why := line.obstacle(verb))],
            assignees=assignees_for(self.reader, [policy_for(each) for each in to_assign]),
            is_assigned=any(each.assignee_id for each in to_assign),
        )

    def perform(self) -> HttpResponse:
        verb = _known(self.typed("verb"))
        email = assignee_in(self.typed("email")) if verb == "assign" else None
        revisions = dict(each.partition(":")[::2] for each in self.request.POST.getlist("item"))
        done, refused = Counter[str](), []
        for item in self._items(list(revisions)):
            try:
                revision = revision_in(revisions.get(str(item.id), ""))
                done[self._apply(verb, item, revision, email)] += 1
            except SignalboxError as refusal:
                refused.append((item, refusal.message))
        message = _summary(done or Counter({DONE[verb]: 0}), len(revisions), email)
        context = {"message": message, "refused": refused}
        html = render_to_string("console/feed/bulk_outcome.html", context) if refused else ""
        return JsonResponse({"message": message, "html": html})

    def _apply(self, verb: str, item: Item, revision: int, email: str | None) -> str:
        """Do it, and give the word for what was done."""
        actor, source_id, words = self.reader, item.source_id, self.typed("reason")
        match verb:
            case "approve":
                request = approve(actor=actor, source_id=source_id, revision=revision, reason=words)
                return SIGNED if request.is_pending else DONE[verb]
            case "assign":
                assign(actor=actor, source_id=source_id, email=email)
                return DONE[verb] if email else "Unassigned"
            case "reject":
                reject(actor=actor, source_id=source_id, revision=revision, reason=words)
            case "archive":
                state = ItemState.RESOLVED
                set_state(actor=actor, item_id=item.id, state=state, resolved_action="archived")
            case "read":
                set_state(actor=actor, item_id=item.id, state=ItemState.READ)
        return DONE[verb]

    def _items(self, ids: list[str]) -> QuerySet[Item]:
        if not 1 <= len(ids) <= PAGE_SIZE:
            raise Invalid(f"Tick from 1 to {PAGE_SIZE} rows.")
        items = items_within_reach(self.reader).filter(id__in=valid_ids(ids))
        return items.defer("body", "payload").order_by("urgency", "id")

    def _lines(self, ids: list[str], *, drafts: list[str]) -> list[Line]:
        ticked = self._items(ids)
        room = PAGE_CHARACTERS // len(ids)
        # Read with the revision, so that the text shown is the one that the approval names.
        text = Left(Coalesce("request__task__entry__body", "body"), room + 1)
        items = ticked.select_related("brain", "request__task", "request__assignee__user")
        return [
            Line(
                item,
                getattr(item, "request", None),
                Preview.of(item.text, room),
                has_draft=str(item.id) in drafts,
            )
            for item in items.annotate(text=text)
        ]


def _known(verb: str) -> str:
    if verb not in DONE:
        raise not_one_of(DONE, field="verb")
    return verb


def _summary(done: Counter[str], total: int, assignee: str | None) -> str:
    endings = {SIGNED: ", which someone else must approve too", "Assigned": f" to {assignee}"}
    return " ".join(
        f"{word} {count} of {total}{endings.get(word, '')}." for word, count in sorted(done.items())
    )
