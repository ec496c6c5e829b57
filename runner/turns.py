"""One turn of the model: asking it, and storing its reply."""

import re
from dataclasses import replace
from datetime import datetime

from django.utils import timezone

from core.loading import load
from core.threads import in_database
from core.transactions import atomically
from runner.conversation import OUT_OF_TOKENS, RequestedCall
from runner.failure import RunFailure
from runner.providers.terms import OUT_OF_CONTEXT, ProviderTrouble, Question, Reply
from runner.retries import retry_later
from runner.session import Session
from runner.toolbox import native_tools, offered_tools
from runner.watching import Draft, while_claimed
from workflows.models import Origin, StepRole
from workflows.operations.runs import ClaimLost, add_note, hold


async def ask_for_reply(session: Session) -> None:
    question = _question(session)
    module = "anthropic" if question.endpoint.provider == "anthropic" else "openai"
    ask = await load(f"runner.providers.{module}.ask")
    draft = Draft()
    if session.run.origin == Origin.CHAT:
        question = replace(question, on_piece=draft.add)
    started_at = timezone.now()
    try:
        reply = await while_claimed(session, ask(question), draft)
    except ProviderTrouble as trouble:
        await in_database(retry_later, session, trouble)
        raise ClaimLost from None
    await in_database(_store, session, question, reply, started_at)
    if reply.failure:
        raise RunFailure(reply.failure)


def _question(session: Session) -> Question:
    workflow, conversation = session.workflow, session.conversation
    if conversation.cut_off_attempts >= len(workflow.output_tokens):
        raise RunFailure(
            f"The model's reply was cut off at {workflow.output_tokens[-1]:,} tokens (max_tokens). "
            f"Raise output-tokens in {workflow.path}, or list a larger value to retry with."
        )
    if conversation.turns_used >= workflow.max_turns:
        raise RunFailure(
            f"The model had not finished after {workflow.max_turns} turns. "
            f"Raise max-turns in {workflow.path}, or simplify its instructions."
        )
    return Question(
        endpoint=session.endpoint,
        workflow=workflow,
        conversation_id=str(session.run.id),
        steps=conversation.steps,
        tools=offered_tools(session),
        native_tools=native_tools(session),
        output_tokens=workflow.output_tokens[conversation.cut_off_attempts],
    )


@atomically
def _store(session: Session, question: Question, reply: Reply, started_at: datetime) -> None:
    run = hold(session.claim)
    if run.execution.draft:
        run.execution.change(draft={})
    if reply.note:
        add_note(run, reply.note)
    is_cut_off = reply.finish_reason in (OUT_OF_TOKENS, OUT_OF_CONTEXT)
    # No call is made from a reply that was refused, or cut off and so perhaps half written.
    asked = [] if is_cut_off or reply.failure else reply.calls
    calls = _with_unique_ids(asked, session.conversation.call_ids)
    redaction, parts = session.redaction, reply.provider_parts
    # Signed parts cannot be edited, so if they hold a secret they are not kept.
    native = {"provider_parts": parts} if parts and redaction.text(parts) == parts else None
    session.write(
        run,
        role=StepRole.ASSISTANT,
        content=reply.text,
        thinking=reply.thinking,
        is_error=is_cut_off,
        tool_calls=[
            {"id": c.id, "name": c.name, "arguments": redaction.data(c.arguments)} for c in calls
        ],
        model=question.endpoint.name,
        finish_reason=reply.finish_reason,
        max_tokens=question.output_tokens,
        cost=reply.cost,
        started_at=started_at,
        native=native,
        **reply.tokens,
    )


def _with_unique_ids(calls: list[RequestedCall], taken: set[str]) -> list[RequestedCall]:
    """Some servers number each reply's calls from one. A reused id would pass for a done call."""
    unique = []
    for call in calls:
        call_id, number = call.id, len(taken)
        while call_id in taken or not re.fullmatch(r"[\w.:-]{1,64}", call_id, re.ASCII):
            number += 1
            call_id = f"call_{number:04}"
        taken = taken | {call_id}
        unique.append(replace(call, id=call_id))
    return unique
