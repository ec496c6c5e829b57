"""Evals, and workflows that need approval: people rely on their wording, so it is guarded too.

Memory and files that a model chooses to look up are evidence, and not part of that wording.
"""

from collections.abc import Iterator, Mapping

from brains.definition import BrainDefinition
from brains.knowledge import same_words
from brains.templates import names_in
from brains.workflow import WorkflowSpec

_SKILL_LISTS = ("list_skills", "find_available_skills")
_MEMORY_READERS = ("get_blueprint_entry", "list_blueprint_entries", "search_blueprint_entries")


def guarded_workflows_changed(
    before: BrainDefinition, after: BrainDefinition
) -> list[WorkflowSpec]:
    """Those that would be told something else, through whichever file."""
    mode = before.manifest.learning_mode
    return [
        workflow
        for _, workflow in sorted(before.workflows.items())
        if _guarded_part(before, workflow, mode) != _guarded_part(after, workflow, mode)
    ]


def _guarded_part(brain: BrainDefinition, workflow: WorkflowSpec, mode: str) -> list[object]:
    if workflow.is_eval or workflow.approvers:
        return list(_wording(brain, workflow.code))
    # Its tasks wait for approval only for want of an armed trigger. Most such workflows can look
    # up the brain's skills, so guarding more than their prompt would have every lesson reviewed.
    is_held = workflow.type == "TRIGGERED" and not workflow.runs_unattended(mode)
    return list(_prompts(brain, workflow.code)) if is_held else []


def _prompts(brain: BrainDefinition, code: str) -> Iterator[object]:
    """What it and the workflows that it calls are always told."""
    for workflow in brain.workflows_run_by(code):
        for part in filter(None, [workflow, brain.workflows.get(workflow.system_prompt_code)]):
            yield part
            yield from map(brain.skill, part.injected_skills)


def _wording(brain: BrainDefinition, code: str) -> Iterator[object]:
    yield brain.parts_of(code)
    for workflow in brain.workflows_run_by(code):
        yield from _through_tags(brain, workflow)
        if "get_skill" in map(brain.system_tool_behind, workflow.tools + workflow.available_tools):
            yield brain.skills
        if any(brain.names_for(tool, workflow) for tool in _SKILL_LISTS):
            yield _skill_headings(brain)
        for call in workflow.input_tools:
            # A declaration may rename or fix a parameter, and a tag may stand for anything.
            is_plain = call.tool not in brain.tools
            known = {k: v for k, v in call.parameters.items() if is_plain and "{{" not in v}
            yield _fetched(brain, brain.system_tool_behind(call.tool), known)


def _through_tags(brain: BrainDefinition, workflow: WorkflowSpec) -> Iterator[object]:
    """Tags give the headings of skills and entries, never their bodies."""
    system_prompt = brain.workflows.get(workflow.system_prompt_code)
    tools = brain.tools_of(workflow)
    templates = [
        workflow.body,
        system_prompt.body if system_prompt else "",
        *(text for call in workflow.input_tools for text in call.parameters.values()),
        *(text for tool in tools for text in (tool.response_markdown, tool.error_markdown)),
    ]
    names = {name for template in templates for name in names_in(template)}
    if "skillbooks" in names:
        for book in brain.skill_books.values():
            yield book.name, book.description, [(c.name, c.description) for c in book.categories]
        if "skills" in names:
            yield _skill_headings(brain)
    if names & {"blueprint", "blueprints"}:
        yield [(each.name, each.description, each.categories) for each in brain.memory_blueprints]
        if "entries" in names:
            yield [(entry.name, entry.category) for entry in brain.memory]


def _skill_headings(brain: BrainDefinition) -> object:
    return {code: (s.name, s.description, s.category) for code, s in brain.skills.items()}


def _fetched(brain: BrainDefinition, tool: str | None, known: Mapping[str, str]) -> object:
    """All that an input tool could put in the prompt, given the arguments that never vary."""
    if tool == "get_skill":
        return brain.skill(known["code"]) if "code" in known else brain.skills
    if tool == "get_blueprint_entry" and "title" in known:
        return [entry for entry in brain.memory if same_words(entry.name, known["title"])]
    if tool in _MEMORY_READERS:
        return brain.memory
    if tool == "get_schema_file":
        return brain.file(known["path"]) if "path" in known else brain.files
    if tool in ("list_schema_files", "search_schema_files"):
        return {path: (file.code, file.title) for path, file in brain.files.items()}
    return None
