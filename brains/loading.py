"""Follows a brain's manifests to its files, collecting every problem on the way."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from brains import paths
from brains.definition import BrainDefinition, FileKind, ListedFile
from brains.documents import Document, normalise, read_document
from brains.fields import Spec
from brains.folder import oversized
from brains.knowledge import BlueprintEntrySpec, BlueprintSpec, SkillBookSpec, SkillSpec
from brains.manifest import MANIFEST_PATHS, Manifest
from brains.problems import BrokenFile, Problem, suggestion
from brains.tools import ConnectorSpec, ToolGroupSpec, ToolSpec
from brains.validation import unknown_keys, validate
from brains.workflow import WorkflowSpec
from core.limits import FILE_CHARACTERS

S = TypeVar("S", bound=Spec)

KINDS: dict[type[Spec], FileKind] = {
    Manifest: FileKind.MANIFEST,
    WorkflowSpec: FileKind.WORKFLOW,
    SkillSpec: FileKind.SKILL,
    SkillBookSpec: FileKind.SKILL_BOOK,
    ToolSpec: FileKind.TOOL,
    ToolGroupSpec: FileKind.TOOL_GROUP,
    BlueprintEntrySpec: FileKind.BLUEPRINT_ENTRY,
    BlueprintSpec: FileKind.BLUEPRINT,
    ConnectorSpec: FileKind.CONNECTOR,
}


@dataclass
class LoadedBrain:
    """The definition holds only the files that could be read: check `errors` first."""

    definition: BrainDefinition = field(default_factory=BrainDefinition)
    documents: dict[str, Document] = field(default_factory=dict)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def problem(self, path: str, at: Sequence[str | int], message: str, remedy: str) -> Problem:
        return Problem(path, self.documents[path].line_of(*at), message, remedy)


def load_brain(files: Mapping[str, str]) -> LoadedBrain:
    loader = _Loader(files)
    loader.load()
    return loader.loaded


class _Loader:
    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = files
        self.loaded = LoadedBrain()
        self.brain = self.loaded.definition
        self.seen: set[str] = set()

    def load(self) -> None:
        root = next((path for path in MANIFEST_PATHS if path in self.files), None)
        if root is None:
            message, remedy = "There is no such file.", "Deploy the folder that holds it."
            self.loaded.errors.append(Problem(MANIFEST_PATHS[0], 1, message, remedy))
            return
        if manifest := self.read(Manifest, root):
            self.loaded.definition = replace(self.brain, manifest=manifest)
        for path in self.listed(root, "connectors"):
            self.register(self.brain.connectors, "name", self.read(ConnectorSpec, path))
        for path in self.listed(root, "tools"):
            self.load_tool_group(path)
        for path in self.listed(root, "skills"):
            self.load_skill_book(path)
        for path in self.listed(root, "blueprints"):
            self.load_blueprint(path)
        for path in self.listed(root, "workflows"):
            workflow = self.read(WorkflowSpec, path)
            if workflow and manifest and not workflow.models:
                workflow = workflow.model_copy(update={"models": manifest.llm_model})
            self.register(self.brain.workflows, "code", workflow)

    def load_tool_group(self, group: str) -> None:
        self.register(self.brain.tool_groups, "path", self.read(ToolGroupSpec, group))
        for path in self.listed(group, "tools"):
            self.register(self.brain.tools, "name", self.read(ToolSpec, path))

    def load_skill_book(self, book_path: str) -> None:
        book = self.read(SkillBookSpec, book_path)
        self.register(self.brain.skill_books, "code", book)
        for place in range(len(self.written(book_path, "categories") or ())):
            category = str(self.written(book_path, "categories", place, "name")).strip()
            home = {"book": book.code if book else "", "category": category}
            for path in self.listed(book_path, "categories", place, "skills"):
                self.register(self.brain.skills, "code", self.read(SkillSpec, path, **home))

    def load_blueprint(self, manifest: str) -> None:
        folder = posixpath.dirname(manifest)
        code = posixpath.basename(folder) or "blueprint"
        blueprint = self.read(BlueprintSpec, manifest, code=code)
        self.register(self.brain.blueprints, "code", blueprint)
        for path in sorted(self.files):
            if posixpath.dirname(path) != folder or not path.lower().endswith(".md"):
                continue
            if paths.is_brain_file(path) and self.claim(path, manifest, ()):
                entry = self.read(BlueprintEntrySpec, path, blueprint=code)
                self.register(self.brain.blueprint_entries, "path", entry)

    def written(self, path: str, *location: str | int) -> Any:
        """A value as the file has it, so that one bad setting does not hide the files it lists."""
        value: Any = self.loaded.documents[path].data if path in self.loaded.documents else None
        for step in location:
            if isinstance(value, dict):
                value = value.get(step)
            else:
                value = value[step] if isinstance(value, list) and isinstance(step, int) else None
        return value

    def listed(self, manifest: str, *location: str | int) -> Iterator[str]:
        written = self.written(manifest, *location)
        items = written.split(",") if isinstance(written, str) else written
        for place, item in enumerate(items if isinstance(items, list) else ()):
            if not isinstance(item, str) or not item.strip():
                continue
            if path := self.claim(item, manifest, (*location, place), beside=manifest):
                yield path

    def claim(
        self, listed: str, manifest: str, at: Sequence[str | int], beside: str = ""
    ) -> str | None:
        """The path that a manifest means, if it names a file that nothing else has."""
        try:
            path = paths.resolve(listed, beside=beside)
            if path not in self.files:
                remedy = suggestion(path, self.files, otherwise="Create it, or remove this line.")
                raise BrokenFile(f"There is no file '{path}'.", remedy)
            if path in self.seen:
                raise BrokenFile(f"'{path}' is already part of the brain.", "List it once.")
        except BrokenFile as fault:
            problem = self.loaded.problem(manifest, at, fault.message, fault.remedy)
            self.loaded.errors.append(problem)
            return None
        return path

    def read(self, spec_type: type[S], path: str, **derived: str) -> S | None:
        kind = KINDS[spec_type]
        self.seen.add(path)
        try:
            text = normalise(self.files[path])
            if len(text) > FILE_CHARACTERS:
                raise oversized()
            document = read_document(text, markdown=kind.is_markdown)
        except BrokenFile as fault:
            self.loaded.errors.append(fault.at(path))
            return None
        self.loaded.documents[path] = document
        self.loaded.warnings += unknown_keys(spec_type, path, document, document.data)
        if kind.is_markdown and not document.body:
            last_line = text.rstrip().count("\n") + 1
            remedy = "Write its text below the frontmatter."
            self.loaded.errors.append(Problem(path, last_line, "The file has no body.", remedy))
        spec, errors = validate(spec_type, path, document, derived)
        self.loaded.errors += errors
        if spec:
            self.brain.files[path] = _describe(spec, kind, path, text)
        return spec

    def register(self, registry: dict[str, S], key: str, spec: S | None) -> None:
        if spec is None:
            return
        values = vars(spec)
        first = registry.setdefault(values[key], spec)
        if first is not spec:
            message = f"{vars(first)['path']} already has the {key} '{values[key]}'."
            problem = self.loaded.problem(values["path"], [key], message, "Change one of them.")
            self.loaded.errors.append(problem)


def _describe(spec: Spec, kind: FileKind, path: str, text: str) -> ListedFile:
    values = vars(spec)
    version = None if kind is FileKind.MANIFEST else values.get("version")
    return ListedFile(path, kind, values.get("code", values["name"]), values["name"], version, text)
