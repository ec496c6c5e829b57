"""Checks that every name a file uses stands for something."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

from brains.loading import LoadedBrain
from brains.problems import Problem, suggestion
from brains.support import ABSENT_SYSTEM_TOOLS
from brains.tools import ToolSpec
from brains.workflow import WorkflowSpec

REMEDIES = {
    "tool": "Declare it in a tool group, or remove it here.",
    "skill": "List it in a skill book, or remove it here.",
    "workflow": "List its file under 'workflows' in the manifest.",
    "connector": "List its file under 'connectors' in the manifest.",
}


def check_references(loaded: LoadedBrain, system_tools: Collection[str]) -> None:
    """A name that a run depends on is an error; one that it could do without is a warning."""
    check = _References(loaded, system_tools)
    brain = loaded.definition
    for workflow in brain.workflows.values():
        check.workflow(workflow)
    for tool in brain.tools.values():
        check.tool(tool)
    for skill in brain.skills.values():
        loaded.warnings += check.unknown("tool", skill.path, ["tools"], skill.tools)
    for entry in brain.blueprint_entries.values():
        blueprint = brain.blueprints.get(entry.blueprint)
        if blueprint and not blueprint.category(entry.category):
            message = f"{blueprint.path} has no category '{entry.category}'."
            names = [category.name for category in blueprint.categories]
            remedy = suggestion(entry.category, names, otherwise=f"It has: {', '.join(names)}.")
            loaded.errors.append(loaded.problem(entry.path, ["category"], message, remedy))


class _References:
    def __init__(self, loaded: LoadedBrain, system_tools: Collection[str]) -> None:
        self.loaded = loaded
        self.system_tools = system_tools
        brain = loaded.definition
        self.known: dict[str, Collection[str]] = {
            "tool": {*brain.tools, *system_tools, *ABSENT_SYSTEM_TOOLS},
            "skill": brain.skills,
            "workflow": brain.workflows,
            "connector": brain.connectors,
        }
        # A broken file already has its error; those that name it need no second one.
        self.broken = {
            str(document.data.get(key))
            for path, document in loaded.documents.items()
            if path not in brain.files
            for key in ("code", "name")
        }

    def workflow(self, workflow: WorkflowSpec) -> None:
        path, errors, warnings = workflow.path, self.loaded.errors, self.loaded.warnings
        errors += self.unknown("tool", path, ["tools"], workflow.tools)
        errors += self.unknown("skill", path, ["injected-skills"], workflow.injected_skills)
        errors += self.unknown(
            "workflow", path, ["system-prompt-code"], [workflow.system_prompt_code]
        )
        for place, call in enumerate(workflow.input_tools):
            errors += self.unknown("tool", path, ["input-tools", place, "tool"], [call.tool])
        warnings += self.unknown("tool", path, ["available-tools"], workflow.available_tools)
        warnings += self.unknown("skill", path, ["available-skills"], workflow.available_skills)

    def tool(self, tool: ToolSpec) -> None:
        path, errors = tool.path, self.loaded.errors
        if tool.api:
            errors += self.unknown("connector", path, ["api", "connector"], [tool.api.connector])
        if tool.workflow:
            errors += self.unknown("workflow", path, ["workflow", "code"], [tool.workflow.code])
        if tool.system and tool.system.tool not in (*self.system_tools, *ABSENT_SYSTEM_TOOLS):
            # A near miss is a slip. Any other name is reported as an unsupported tool.
            for meant in get_close_matches(tool.system.tool, self.system_tools, n=1, cutoff=0.9):
                message = f"There is no system tool '{tool.system.tool}'."
                remedy = f"Did you mean '{meant}'?"
                errors.append(self.loaded.problem(path, ["system", "tool"], message, remedy))

    def unknown(
        self, kind: str, path: str, at: Sequence[str | int], names: Iterable[str]
    ) -> list[Problem]:
        return [
            self.loaded.problem(
                path,
                [*at, place],
                f"There is no {kind} '{name}'.",
                suggestion(name, self.known[kind], otherwise=REMEDIES[kind]),
            )
            for place, name in enumerate(names)
            if name and name not in self.known[kind] and name not in self.broken
        ]
