"""Finding and loading skills, and the tools that a workflow holds in reserve."""

from collections.abc import Mapping
from functools import partial

from pydantic import Field

from brains import lookups
from brains.ranking import best_matches
from brains.support import why_unsupported
from runner.tool_calls import ToolCall
from runner.tools.declaration import Arguments, SystemTool
from runner.tools.listing import capped_csv
from workflows.queries.releases import definition_of, live_definition

MOST_MATCHES = 10


class Book(Arguments):
    skillbook_code: str = Field(min_length=1, description="The skill book's code.")


def list_skills(call: ToolCall, given: Book) -> str:
    brain = live_definition(call.actor.own_brain)
    book = lookups.book_coded(brain, given.skillbook_code)
    rows = sorted(
        (s.code, s.name, s.description) for s in brain.skills.values() if s.book == book.code
    )
    return capped_csv("code,name,description", rows, advice="Use find_available_skills.")


class Need(Arguments):
    query: str = Field(min_length=1, description="What you need, in a few words.")


class SkillNeed(Need):
    skillbooks: str = Field("", description="Comma-separated codes of the books to search.")


def find_available_skills(call: ToolCall, given: SkillNeed) -> str:
    brain = live_definition(call.actor.own_brain)
    codes = [code for code in given.skillbooks.split(",") if code.strip()]
    books = {lookups.book_coded(brain, code).code for code in codes} or set(brain.skill_books)
    skills = [skill for skill in brain.skills.values() if skill.book in books]
    matches = best_matches(
        given.query, skills, lambda s: (f"{s.code} {s.name}", s.description, s.body), MOST_MATCHES
    )
    sections = [f"## {skill.code}: {skill.name}\n{skill.description}".strip() for skill in matches]
    return _enclosed("available_skills", sections or ["No skill matches. Try other words."])


class SkillCode(Arguments):
    code: str = Field(min_length=1, description="The skill's code.")


def get_skill(call: ToolCall, given: SkillCode) -> str:
    skill = lookups.skill_coded(live_definition(call.actor.own_brain), given.code)
    return f"# {skill.code}: {skill.name}\n\n{skill.body}"


def find_available_tools(call: ToolCall, given: Need, *, built_in: Mapping[str, SystemTool]) -> str:
    brain = definition_of(call.own_run.release_id)
    described = {name: tool.description for name, tool in built_in.items()}
    described |= {name: tool.description for name, tool in brain.tools.items()}
    pool = [
        name
        for name in brain.workflows[call.own_run.workflow.code].available_tools
        if name in described and not why_unsupported(brain, name)
    ]
    matches = best_matches(given.query, pool, lambda n: (n, described[n], ""), MOST_MATCHES)
    sections = [f"## {name}\n{described[name]}" for name in matches]
    nothing = f"No tool matches. This workflow's available tools: {', '.join(pool) or 'none'}."
    return _enclosed("available_tools", sections or [nothing])


def _enclosed(tag: str, sections: list[str]) -> str:
    return "\n".join([f"<{tag}>", "\n\n".join(sections), f"</{tag}>"])


TOOLS = (
    SystemTool(
        "list_skills", "List every skill in one skill book, as CSV.", Book, list_skills, direct=True
    ),
    SystemTool(
        "find_available_skills",
        "Search the skills for the ten that best match some words.",
        SkillNeed,
        find_available_skills,
        direct=True,
    ),
    SystemTool(
        "get_skill",
        "Load a skill's instructions, and with them the available tools that it lists.",
        SkillCode,
        get_skill,
        direct=True,
    ),
)


def tool_finder(built_in: Mapping[str, SystemTool]) -> SystemTool:
    """The one tool that describes the others, so the registry hands them to it."""
    return SystemTool(
        "find_available_tools",
        "Search the tools that this workflow may use but does not offer up front.",
        Need,
        partial(find_available_tools, built_in=built_in),
    )
