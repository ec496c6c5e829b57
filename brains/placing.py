"""Where a new file belongs, and adding it to the manifest that must list it."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from brains import lookups
from brains.definition import BrainDefinition
from brains.documents import Location, read_document
from brains.knowledge import CATEGORY_SPAN, SkillBookSpec
from brains.manifest import MANIFEST_PATHS
from brains.paths import LONGEST_PATH, is_brain_file, relative
from brains.rewriting import with_item
from brains.tools import ToolGroupSpec
from core.errors import Conflict, Invalid

Owner = TypeVar("Owner", SkillBookSpec, ToolGroupSpec)

GROUP_MANIFEST = "tools.yml"
MANIFEST_STEMS = {"tools", "skillbook", "blueprint", *(p.split(".")[0] for p in MANIFEST_PATHS)}
# Names that every file system can hold, so that the brain can always be pulled.
PORTABLE_NAME = re.compile(r"[A-Za-z0-9_]([A-Za-z0-9_ .,()&+'-]{0,118}[A-Za-z0-9_)])?")


@dataclass(frozen=True)
class Listing:
    manifest: str
    key: str
    category: str = ""


def checked_new_path(brain: BrainDefinition, path: str) -> str:
    path = path.strip().removeprefix("./")
    folders = {posixpath.dirname(existing) for existing in brain.files}
    folder, name = posixpath.split(path)
    new_names = [name] if folder in folders else path.split("/")
    is_portable = all(map(PORTABLE_NAME.fullmatch, new_names)) and not path.startswith("/")
    if not is_portable or len(path) > LONGEST_PATH or not is_brain_file(path):
        raise Invalid(
            "That cannot be a file's path. Give a relative one of plain letters, digits and "
            "hyphens that ends in .md or .yml, such as workflows/refunds.md."
        )
    for existing in brain.files:
        if f"{path}/".casefold().startswith(f"{existing}/".casefold()):
            raise Conflict(f"{existing} already exists. Change it with update_schema_file.")
    return path


def listing_for(brain: BrainDefinition, path: str, text: str) -> Listing | None:
    """None for a blueprint entry, which belongs to the blueprint by being in its folder."""
    folder, name = posixpath.split(path)
    if path.lower().endswith(".md"):
        if any(posixpath.dirname(each.path) == folder for each in brain.blueprints.values()):
            return None
        workflow_folders = {posixpath.dirname(each.path) for each in brain.workflows.values()}
        if path.startswith("workflows/") or folder in workflow_folders:
            return Listing(brain.manifest_path, "workflows")
        if book := _owner_of(path, brain.skill_books.values()):
            return Listing(book.path, "skills", _category_for(book, text))
    elif name.lower().rpartition(".")[0] in MANIFEST_STEMS:
        raise Invalid("A manifest can be added only by a deploy.")
    elif group := _owner_of(path, brain.tool_groups.values()):
        return Listing(group.path, "tools")
    elif folder.startswith("tools/"):
        return Listing(posixpath.join(folder, GROUP_MANIFEST), "tools")
    raise Invalid(
        "A new file must be a workflow (workflows/NAME.md), a tool (tools/GROUP/NAME.yml), or a "
        "skill or blueprint entry in the folder of an existing skill book or blueprint."
    )


def manifests_listing(brain: BrainDefinition, path: str, listing: Listing) -> dict[str, str]:
    """The new text of each manifest that must change for the brain to include `path`."""
    texts, manifests = brain.texts, {}
    location: Location = (listing.key,)
    if listing.manifest not in texts:
        if listing.key != "tools":
            raise Conflict(f"{listing.manifest} is no longer part of the brain.")
        root = brain.manifest_path
        manifests[root] = with_item(texts[root], location, listing.manifest)
        name = posixpath.basename(posixpath.dirname(listing.manifest))
        texts[listing.manifest] = f'name: "{name}"\ntools:\n'
    if listing.category:
        book = next(each for each in brain.skill_books.values() if each.path == listing.manifest)
        location = ("categories", lookups.place_of_category(book, listing.category), listing.key)
    item = relative(path, beside=listing.manifest)
    return manifests | {listing.manifest: with_item(texts[listing.manifest], location, item)}


def _owner_of(path: str, manifests: Iterable[Owner]) -> Owner | None:
    """The manifest in the nearest folder above the path."""
    above = [m for m in manifests if not relative(path, beside=m.path).startswith("../")]
    return max(above, key=lambda manifest: manifest.path.count("/"), default=None)


def _category_for(book: SkillBookSpec, text: str) -> str:
    code = str(read_document(text, markdown=True).data.get("code", ""))
    if number := re.fullmatch(rf"{re.escape(book.prefix)}([0-9]{{1,7}})", code):
        for category in book.categories:
            if 0 <= int(number[1]) - category.index < CATEGORY_SPAN:
                return category.name
    ranges = ", ".join(f"{book.prefix}{each.index + 1} for {each.name}" for each in book.categories)
    raise Invalid(f"A skill's code must be in a category's range, from {ranges}. Use create_skill.")
