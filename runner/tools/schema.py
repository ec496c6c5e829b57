"""A brain reads and edits its own files."""

from pydantic import Field

from brains import FileKind, edits, lookups
from runner.tool_calls import ToolCall
from runner.tools.declaration import Arguments, SystemTool
from runner.tools.editing import make_edit
from runner.tools.listing import capped_csv
from workflows.queries.files import skill_codes_ever_used
from workflows.queries.releases import live_definition


def list_schema_files(call: ToolCall, given: Arguments) -> str:
    files = live_definition(call.actor.own_brain).files.values()
    # By kind, so that hundreds of tools or entries cannot push the workflows past the cap.
    ordered = sorted(files, key=lambda file: (list(FileKind).index(file.kind), file.path))
    rows = [(file.path, file.kind, file.code) for file in ordered]
    return capped_csv("path,type,code", rows, advice="Use search_schema_files.")


class FileSearch(Arguments):
    query: str = Field(min_length=1, description="Part of a file's code or title.")


def search_schema_files(call: ToolCall, given: FileSearch) -> str:
    wanted = given.query.strip().casefold()
    rows = sorted(
        (file.path, file.kind, file.code, file.title)
        for file in live_definition(call.actor.own_brain).files.values()
        if wanted in file.code.casefold() or wanted in file.title.casefold()
    )
    return capped_csv("path,type,code,title", rows, advice="Give a longer query.")


class FilePath(Arguments):
    path: str = Field(min_length=1, description="The file's path, such as workflows/refunds.md.")


def get_schema_file(call: ToolCall, given: FilePath) -> str:
    return lookups.file_at(live_definition(call.actor.own_brain), given.path).text


class FileEdit(FilePath):
    str_replace_old: str = Field(description="Text that appears once in the file.")
    str_replace_new: str = Field(description="What replaces it. Empty to delete it.")


def update_schema_file(call: ToolCall, given: FileEdit) -> str:
    return make_edit(
        call,
        lambda brain: edits.replace_in_file(
            brain, path=given.path, old=given.str_replace_old, new=given.str_replace_new
        ),
    )


class NewFile(FilePath):
    content: str = Field(min_length=1, description="The whole file.")


def create_schema_file(call: ToolCall, given: NewFile) -> str:
    return make_edit(call, lambda brain: edits.new_file(brain, path=given.path, text=given.content))


class NewSkill(Arguments):
    skillbook_code: str = Field(min_length=1, description="The skill book's code.")
    category_title: str = Field(min_length=1, description="One of that book's categories.")
    title: str = Field(min_length=1, description="The skill's name.")
    description: str = Field(min_length=1, description="One sentence on when to use it.")
    content: str = Field(min_length=1, description="Its instructions, without frontmatter.")


def create_skill(call: ToolCall, given: NewSkill) -> str:
    return make_edit(
        call,
        lambda brain: edits.new_skill(
            brain, **given.model_dump(), reserved_codes=skill_codes_ever_used(call.actor)
        ),
    )


TOOLS = (
    SystemTool(
        "list_schema_files",
        "List the files that define this brain, as CSV.",
        Arguments,
        list_schema_files,
        direct=True,
    ),
    SystemTool(
        "search_schema_files",
        "List the brain's files whose code or title contains some text, as CSV.",
        FileSearch,
        search_schema_files,
        direct=True,
    ),
    SystemTool(
        "get_schema_file", "Read one of the brain's files.", FilePath, get_schema_file, direct=True
    ),
    SystemTool(
        "update_schema_file",
        "Replace one passage in one of the brain's files. Its version rises by itself. An edit "
        "to settings, an eval or a workflow that needs approval is proposed to a person.",
        FileEdit,
        update_schema_file,
    ),
    SystemTool(
        "create_schema_file",
        "Add a workflow, tool, skill or blueprint entry. A workflow or a tool is proposed to a "
        "person.",
        NewFile,
        create_schema_file,
    ),
    SystemTool(
        "create_skill",
        "Add a skill to a category of a skill book, under the next free code.",
        NewSkill,
        create_skill,
    ),
)
