"""A whole brain, as one release defines it."""

from dataclasses import dataclass, field
from enum import StrEnum

from brains.knowledge import (
    BlueprintCategory,
    BlueprintEntrySpec,
    BlueprintSpec,
    SkillBookSpec,
    SkillSpec,
)
from brains.manifest import Manifest
from brains.tools import ConnectorSpec, ToolGroupSpec, ToolSpec
from brains.workflow import WorkflowSpec


class FileKind(StrEnum):
    MANIFEST = "manifest"
    WORKFLOW = "workflow"
    SKILL = "skill"
    SKILL_BOOK = "skillbook"
    TOOL = "tool"
    TOOL_GROUP = "toolgroup"
    BLUEPRINT_ENTRY = "blueprint"
    BLUEPRINT = "blueprint-manifest"
    CONNECTOR = "connector"

    @property
    def noun(self) -> str:
        return self.name.lower().replace("_", " ")

    @property
    def is_markdown(self) -> bool:
        return self in (FileKind.WORKFLOW, FileKind.SKILL, FileKind.BLUEPRINT_ENTRY)


@dataclass(frozen=True)
class ListedFile:
    """A file that the manifests reach. `version` is None for kinds that have none."""

    path: str
    kind: FileKind
    code: str
    title: str
    version: int | None
    text: str


@dataclass(frozen=True)
class BrainDefinition:
    manifest: Manifest = field(default_factory=lambda: Manifest(name="Empty brain"))
    files: dict[str, ListedFile] = field(default_factory=dict)
    workflows: dict[str, WorkflowSpec] = field(default_factory=dict)
    tools: dict[str, ToolSpec] = field(default_factory=dict)
    tool_groups: dict[str, ToolGroupSpec] = field(default_factory=dict)
    connectors: dict[str, ConnectorSpec] = field(default_factory=dict)
    skills: dict[str, SkillSpec] = field(default_factory=dict)
    skill_books: dict[str, SkillBookSpec] = field(default_factory=dict)
    blueprints: dict[str, BlueprintSpec] = field(default_factory=dict)
    blueprint_entries: dict[str, BlueprintEntrySpec] = field(default_factory=dict)

    @property
    def texts(self) -> dict[str, str]:
        return {path: file.text for path, file in self.files.items()}

    @property
    def manifest_path(self) -> str:
        return next(file.path for file in self.files.values() if file.kind is FileKind.MANIFEST)

    @property
    def memory_blueprints(self) -> list[BlueprintSpec]:
        """The brain-scoped blueprints, which read as one."""
        return [blueprint for blueprint in self.blueprints.values() if blueprint.is_brain_scoped]

    @property
    def memory_categories(self) -> list[BlueprintCategory]:
        """A name that several blueprints share is one category."""
        categories: dict[str, BlueprintCategory] = {}
        for blueprint in self.memory_blueprints:
            for category in sorted(blueprint.categories, key=lambda each: each.index or 0):
                categories.setdefault(category.name.casefold(), category)
        return list(categories.values())

    @property
    def memory(self) -> list[BlueprintEntrySpec]:
        """The entries of the brain-scoped blueprints, by title."""
        codes = {blueprint.code for blueprint in self.memory_blueprints}
        entries = (entry for entry in self.blueprint_entries.values() if entry.blueprint in codes)
        return sorted(entries, key=lambda entry: entry.name.casefold())

    def file(self, path: str) -> ListedFile | None:
        return self.files.get(path.strip().removeprefix("./"))

    def skill(self, code: str) -> SkillSpec | None:
        """The skill with this code, in any letter case."""
        wanted = code.strip().casefold()
        return self.skills.get(code) or next(
            (skill for skill in self.skills.values() if skill.code.casefold() == wanted), None
        )

    def tools_promoted_by(self, workflow: WorkflowSpec, skill_code: str) -> tuple[str, ...]:
        """The tools that loading this skill adds to a run of this workflow."""
        skill = self.skill(skill_code)
        wanted = skill.tools if skill else ()
        return tuple(
            name
            for name in wanted
            if name in workflow.available_tools and name not in workflow.tools
        )

    def paths_behind(self, workflow: WorkflowSpec) -> set[str]:
        """The files that make up a workflow's prompt: its own, its system prompt's, its skills."""
        system_prompt = self.workflows.get(workflow.system_prompt_code)
        parts = [workflow, system_prompt] if system_prompt else [workflow]
        codes = {code for part in parts for code in part.injected_skills + part.available_skills}
        skills = {skill.path for code in codes if (skill := self.skill(code))}
        return skills | {part.path for part in parts}

    def workflows_run_by(self, code: str) -> list[WorkflowSpec]:
        """This workflow, and all that it calls as tools, however indirectly."""
        workflows, codes = [], [code]
        for each in codes:  # It grows as calls are found.
            if workflow := self.workflows.get(each):
                workflows.append(workflow)
                called = {tool.workflow.code for tool in self.tools_of(workflow) if tool.workflow}
                codes += sorted(called.difference(codes))
        return workflows

    def tools_of(self, workflow: WorkflowSpec) -> list[ToolSpec]:
        """Those that the brain declares."""
        return [self.tools[name] for name in workflow.all_tools if name in self.tools]

    def parts_of(self, code: str) -> list[object]:
        """All that shapes a run of this workflow, down to the workflows that it calls."""
        parts: list[object] = []
        for workflow in self.workflows_run_by(code):
            tools = self.tools_of(workflow)
            connectors = [self.connectors.get(tool.api.connector) for tool in tools if tool.api]
            prompt = [self.files[path].text for path in sorted(self.paths_behind(workflow))]
            parts += [workflow, prompt, tools, connectors]
        return parts

    def system_tool_behind(self, name: str) -> str | None:
        """A name that the brain does not declare is a system tool's own."""
        if tool := self.tools.get(name):
            return tool.system.tool if tool.system else None
        return name

    def names_for(self, system_tool: str, workflow: WorkflowSpec) -> list[str]:
        """The names under which this workflow can call a system tool."""
        return [name for name in workflow.all_tools if self.system_tool_behind(name) == system_tool]
