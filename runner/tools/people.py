"""The tools with which a run reaches a person."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from accounts.permissions import Permission
from approvals.models import RequestType
from approvals.operations.asking import NewRequest
from core.masking import mask_secrets
from core.text import shortened
from feed.operations import messages
from runner.parking import new_key, park_on
from runner.tool_calls import ToolCall, Waiting
from runner.tools.declaration import Arguments, SystemTool

_HEADLINE_CHARACTERS = 200


class Question(Arguments):
    question: str = Field(pattern=r"\S", description="What you need to know, with its context.")


def ask_human(call: ToolCall, given: Question) -> Waiting:
    first_line = mask_secrets(given.question).strip().partition("\n")[0]
    headline = shortened(first_line, _HEADLINE_CHARACTERS)
    request = NewRequest(key=new_key(), type=RequestType.INPUT, title=headline, body=given.question)
    return park_on(call, request)


class Addressed(Arguments):
    title: str = Field(description="One line that a busy person will understand.")
    body: str = Field("", description="The details, in Markdown.")
    assigned_to: str = Field("", description="A member's email, from list_users.")
    role: str = Field("", description="The lowest role for it: MEMBER, MANAGER, ADMIN, OWNER.")


class Escalation(Addressed):
    type: Annotated[
        Literal["QUESTION", "CREDENTIAL"], BeforeValidator(lambda text: str(text).upper())
    ] = Field("QUESTION", description="QUESTION, or CREDENTIAL to ask leave to use one.")
    credential: str = Field("", description="For CREDENTIAL: its name, never its value.")


def escalate(call: ToolCall, given: Escalation) -> Waiting:
    return park_on(call, NewRequest(key=new_key(), **given.model_dump()))


class Message(Addressed):
    priority: Annotated[
        Literal["low", "normal", "high", "urgent"], BeforeValidator(lambda text: str(text).lower())
    ] = Field("normal", description="low, normal, high or urgent. Higher ones are listed first.")
    thread_key: str = Field("", description="Messages with the same key share one row.")


def send_message(call: ToolCall, given: Message) -> str:
    messages.send_message(actor=call.actor, run=call.run, **given.model_dump())
    return f"Message sent to {given.assigned_to or given.role or 'everyone'}."


TOOLS = (
    SystemTool(
        "ask_human",
        "Stop and ask a person. They answer, take the work over, or end it.",
        Question,
        ask_human,
    ),
    SystemTool(
        "escalate",
        "Ask a person to decide a question, or for leave to use a named credential, and wait.",
        Escalation,
        escalate,
    ),
    SystemTool(
        "send_message",
        "Tell people something in their feed, without waiting for a reply.",
        Message,
        send_message,
        direct=True,
        needs=(Permission.ASK,),
    ),
)
