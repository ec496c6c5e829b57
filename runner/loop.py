"""What a run does next. Each move is one transaction, chosen from the steps stored so far."""

from functools import partial
from typing import Any

from core.threads import in_database
from core.transactions import atomically
from engine.runs.callbacks import vet_callback
from engine.runs.finishing import finish_run
from runner.admission import admit
from runner.calls import take_up
from runner.conversation import REFUSED, RequestedCall, prompt_in
from runner.failure import RunFailure
from runner.prompt import instructions_of, next_input_call, system_messages
from runner.results import RemoteCall
from runner.session import Session
from runner.toolbox import omissions
from runner.turns import ask_for_reply
from workflows.models import Origin, StepRole
from workflows.operations.chats import end_turn
from workflows.operations.runs import add_note, hold


async def advance(session: Session) -> None:
    """Raises ClaimLost once the run is parked or taken away, and RunFailure if it is stuck."""
    if session.run.execution.callback_url and not session.run.step_count:
        await vet_callback(session.claim, session.run)
    while remote_call := await in_database(_proceed, session):
        await remote_call()


def _proceed(session: Session) -> RemoteCall | None:
    """Make moves until one needs the network, or the run has been let go."""
    conversation, workflow = session.conversation, session.workflow
    if workflow.calls_model and not session.run.execution.admitted_at and not _open(session):
        return None
    while True:
        session.catch_up()
        if call := _next_call(session):
            if remote_call := take_up(session, call):
                return remote_call
        elif _input_is_unheard(session):
            _say(session, StepRole.USER, session.run.input)
        elif answer := conversation.answer:
            if answer.finish_reason == REFUSED:
                raise RunFailure("The provider refused to answer. Review the prompt and the input.")
            _finish(session, answer.content)
            return None
        elif prompt := _renewed_prompt(session):
            _say(session, StepRole.NOTE, prompt, native={"prompt": True})
        elif workflow.calls_model:
            return partial(ask_for_reply, session)
        else:
            _say(session, StepRole.ASSISTANT, instructions_of(session))


def _next_call(session: Session) -> RequestedCall | None:
    if not session.workflow.calls_model:
        for step in session.conversation.by(StepRole.TOOL):
            if step.is_error:
                raise RunFailure(f"The input tool {step.tool_name} failed: {step.content}")
    return next_input_call(session) or next(iter(session.conversation.open_calls), None)


def _input_is_unheard(session: Session) -> bool:
    return bool(session.run.input.strip()) and not session.conversation.by(StepRole.USER)


def _renewed_prompt(session: Session) -> str:
    """For a chat's next message, the prompt again if it has changed, as `{{now.…}}` does."""
    conversation = session.conversation
    is_continued = (
        conversation.by(StepRole.ASSISTANT) and conversation.steps[-1].role == StepRole.USER
    )
    if not (is_continued and session.workflow.calls_model):
        return ""
    prompt = session.redaction.text("\n\n".join(system_messages(session)))
    return "" if prompt == prompt_in(conversation.steps) else prompt


def _open(session: Session) -> bool:
    """Store the prompt, unless the run has to wait its turn."""
    # Rendering may be slow, so it is done before the transaction takes any lock.
    model, messages = session.endpoint.name, system_messages(session)

    @atomically
    def store() -> bool:
        run = hold(session.claim)
        if not admit(run):
            return False
        run.change(model=model)
        session.run.execution.admitted_at = run.execution.admitted_at
        for note in omissions(session):
            add_note(run, note)
        for message in messages:
            session.write(run, role=StepRole.SYSTEM, content=message)
        return True

    return store()


@atomically
def _say(session: Session, role: StepRole, content: str, **fields: Any) -> None:
    session.write(hold(session.claim), role=role, content=content, **fields)


@atomically
def _finish(session: Session, response: str) -> None:
    run = hold(session.claim)
    if run.origin == Origin.CHAT:
        end_turn(run, response=response)
    else:
        finish_run(run, response=response)
