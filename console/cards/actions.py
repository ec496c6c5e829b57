"""What a card's buttons do. The page's script gets JSON; a plain form is sent back to its page."""

from dataclasses import asdict, dataclass

from django.http import HttpResponse, JsonResponse
from django.template.loader import render_to_string

from approvals.arguments import digest_of
from console.cards.card import ShownCard
from console.cards.editing import readable_json
from console.cards.views import CardPage
from console.errors import is_from_script
from console.views import Action
from core.errors import Conflict, Invalid, SignalboxError
from engine.decisions import approve, assign, edit, reject
from engine.feed.acting import act
from engine.feed.triage import reopen, set_state
from engine.tasks import cancel_task
from feed.models import Item, ItemState
from feed.operations.triage import is_news
from inbox.models import Task
from inbox.operations.decisions import complete_task
from inbox.operations.tasks import retry_task
from workflows.queries.files import unified_diff

# The choice that unassigns. Choosing nothing never does.
NOBODY = "nobody"


@dataclass(frozen=True)
class Done:
    message: str
    # The member has finished with this card, and moves on to the next.
    moves_on: bool = True
    # Work follows from it, which the page watches.
    follows: bool = False
    # The address that takes it back.
    undo: str = ""


class ScriptAction(CardPage, Action):
    def refuse(self, error: SignalboxError) -> HttpResponse:
        if not is_from_script(self.request):
            return super().refuse(error)
        field = error.field if isinstance(error, Invalid) else ""
        return JsonResponse({"error": error.message, "field": field}, status=error.status)


class CardAction(ScriptAction):
    def perform(self, name: str) -> str | HttpResponse:
        done = self.apply(self.card(name))
        if is_from_script(self.request):
            return JsonResponse(asdict(done))
        self.tell(done.message)
        return self.previous_page()

    def apply(self, card: ShownCard) -> Done:
        raise NotImplementedError


class Approve(CardAction):
    def apply(self, card: ShownCard) -> Done:
        request = approve(
            actor=self.reader,
            source_id=_source_id(card),
            revision=revision_in(self.typed("revision")),
            arguments=card.editor and card.editor.read(self.request.POST),
            reason=self.typed("note"),
        )
        if request.is_pending:
            return Done("Signed. Someone else must approve it too.")
        return Done("Answered." if card.wants_answer else "Approved.", follows=True)


class SaveEdit(CardAction):
    def apply(self, card: ShownCard) -> Done:
        revision = revision_in(self.typed("revision"))
        if card.editor is None:
            raise Conflict("This can't be edited.")
        edited = card.editor.preview(self.request.POST)
        arguments = card.editor.arguments if edited is None else edited
        edit(actor=self.reader, source_id=_source_id(card), revision=revision, arguments=arguments)
        return Done("Saved. It still waits for approval.", moves_on=False)


class Reject(CardAction):
    def apply(self, card: ShownCard) -> Done:
        revision, reason = revision_in(self.typed("revision")), self.typed("reason")
        reject(actor=self.reader, source_id=_source_id(card), revision=revision, reason=reason)
        return Done("Rejected.")


class Assign(CardAction):
    def apply(self, card: ShownCard) -> Done:
        email = assignee_in(self.typed("email"))
        assign(actor=self.reader, source_id=_source_id(card), email=email)
        is_handed_on = email not in (None, self.member.email)
        return Done(f"Assigned to {email}." if email else "Unassigned.", moves_on=is_handed_on)


class Act(CardAction):
    def apply(self, card: ShownCard) -> Done:
        action = self.typed("action")
        item = act(
            actor=self.reader,
            item_id=_item(card).id,
            action=action,
            text=self.typed("input"),
            source_id=self.typed("source_id"),
        )
        if left := item.payload["receipt"].get("left"):
            return Done(f"Retried, with {left:,} still to retry.", moves_on=False)
        return Done("Answered." if action == "answer" else "Done.", follows=True)


class MarkDone(CardAction):
    def apply(self, card: ShownCard) -> Done:
        revision, note = revision_in(self.typed("revision")), self.typed("note")
        complete_task(actor=self.reader, task=_task(card), revision=revision, note=note)
        return Done("Marked done.")


class Retry(CardAction):
    def apply(self, card: ShownCard) -> Done:
        retry = retry_task(actor=self.reader, task=_task(card))
        return Done(f"Retried, as task {retry.reference}.", moves_on=False)


class Cancel(CardAction):
    def apply(self, card: ShownCard) -> Done:
        cancel_task(actor=self.reader, task=_task(card), reason=self.typed("reason"))
        return Done("Cancelled.", moves_on=False)


class PutAway(CardAction):
    def apply(self, card: ShownCard) -> Done:
        item_id, is_archived = _item(card).id, self.typed("action") == "archived"
        set_state(
            actor=self.reader,
            item_id=item_id,
            state=ItemState.RESOLVED,
            resolved_action="archived" if is_archived else "",
        )
        undo = self.url("reopen", item_id) if is_news(_item(card)) else ""
        return Done("Archived." if is_archived else "Resolved.", undo=undo)


class Reopen(CardAction):
    def apply(self, card: ShownCard) -> Done:
        reopen(actor=self.reader, item_id=_item(card).id)
        return Done("Back in the feed.", moves_on=False)


class MarkRead(CardAction):
    def apply(self, card: ShownCard) -> Done:
        set_state(actor=self.reader, item_id=_item(card).id, state=ItemState.READ)
        return Done("Marked read.", moves_on=False)


class MarkUnread(CardAction):
    def apply(self, card: ShownCard) -> Done:
        set_state(actor=self.reader, item_id=_item(card).id, state=ItemState.UNREAD)
        return Done("Marked unread.")


class PreviewEdit(ScriptAction):
    """How what is typed differs from what was asked. It is a POST only because edits are long."""

    def perform(self, name: str) -> HttpResponse:
        card = self.card(name)
        if card.editor is None or (edited := card.editor.preview(self.request.POST)) is None:
            return JsonResponse({})
        before, after = (
            each["action"] if card.task else readable_json(each)
            for each in (card.editor.arguments, edited)
        )
        context = {"change": unified_diff("edit", before, after), "previewed": digest_of(edited)}
        return JsonResponse({"html": render_to_string("console/cards/edit.html", context)})

    def refuse(self, error: SignalboxError) -> HttpResponse:
        response = super().refuse(error)
        if isinstance(error, Invalid):  # Half-typed input is an answer, not a failure.
            response.status_code = 200
        return response


def revision_in(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise Invalid("A decision must say which revision was read.", field="revision")
    return int(text)


def assignee_in(text: str) -> str | None:
    if not text:
        raise Invalid("Choose who is to have it.", field="email")
    return None if text == NOBODY else text


def _source_id(card: ShownCard) -> str:
    return card.request.source_id if card.request else _item(card).source_id


def _item(card: ShownCard) -> Item:
    if card.item is None:
        raise Conflict("This task is not in your feed.")
    return card.item


def _task(card: ShownCard) -> Task:
    if card.task is None:
        raise Conflict("This card is not a task.")
    return card.task
