"""What a run is told before its first turn."""

from html import escape

from brains import SkillSpec
from brains.templates import render
from runner.context import template_context
from runner.conversation import RequestedCall
from runner.session import Session


def instructions_of(session: Session) -> str:
    return render(session.workflow.body, template_context(session.run)).strip()


def system_messages(session: Session) -> list[str]:
    """The shared system prompt, the workflow's instructions, and then its skills."""
    shared = session.definition.workflows.get(session.workflow.system_prompt_code)
    parts = [shared, session.workflow] if shared else [session.workflow]
    context = template_context(session.run)
    injected = _skills(session, [code for part in parts for code in part.injected_skills])
    available = _skills(session, [code for part in parts for code in part.available_skills])
    messages = [
        *(render(part.body, context).strip() for part in parts),
        *(_in_full(skill) for skill in injected),
        _catalogue([skill for skill in available if skill not in injected]),
    ]
    return [message for message in messages if message]


def next_input_call(session: Session) -> RequestedCall | None:
    """The first of the workflow's `input-tools` that has no result yet."""
    for number, wanted in enumerate(session.workflow.input_tools, start=1):
        call_id = f"input-{number}"
        if not session.conversation.result_of(call_id):
            context = template_context(session.run)
            arguments = {name: render(text, context) for name, text in wanted.parameters.items()}
            return RequestedCall(
                call_id, wanted.tool, session.redaction.data(arguments), wanted.variable
            )
    return None


def _skills(session: Session, codes: list[str]) -> list[SkillSpec]:
    return [skill for code in dict.fromkeys(codes) if (skill := session.definition.skill(code))]


def _in_full(skill: SkillSpec) -> str:
    attributes = f'code="{escape(skill.code)}" name="{escape(skill.name)}"'
    return f"<skill {attributes}>\n{skill.body.strip()}\n</skill>"


def _catalogue(skills: list[SkillSpec]) -> str:
    if not skills:
        return ""
    lines = (f"- {skill.code}: {skill.name}. {skill.description}".strip() for skill in skills)
    heading = "Load one of these by its code when it would help."
    return "\n".join(["<available_skills>", heading, *lines, "</available_skills>"])
