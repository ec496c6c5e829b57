"""The benchmark's brain, grown to a few hundred skills and memories."""

from pathlib import Path

from benchmarks.instance import BRAIN

SKILLS = 200
MEMORIES = 100
_ADVICE = "Read the ticket, check the order history, and say what will happen next. " * 20
_REMEMBER = """---
name: Remember
code: REMEMBER
model: none
input-tools:
  - variable: saved
    tool: add_blueprint_entry
    parameters: {category: Facts, title: "{{input.title}}", content: It is so.}
---
Saved.
"""


def library(edition: str) -> dict[str, str]:
    """Its files by path. Two editions differ in one skill."""
    files = {str(p.relative_to(BRAIN)): p.read_text() for p in BRAIN.rglob("*") if p.is_file()}
    files["workflows/remember.md"] = _REMEMBER
    files["brain-compose.yml"] += (
        "  - workflows/remember.md\n"
        "skills: [skills/help/skillbook.yml]\nblueprints: [blueprints/shop/blueprint.yml]\n"
    )
    codes = [f"HLP{100 + number}" for number in range(SKILLS)]
    listed = ", ".join(f"{code}.md" for code in codes)
    files["skills/help/skillbook.yml"] = (
        f"name: Help\ncode: HLP\nprefix: HLP\ncategories:\n- name: Replies\n  skills: [{listed}]\n"
    )
    for code in codes:
        head = f"name: Case {code}\ncode: {code}\nversion: 1\ndescription: A late parcel."
        files[f"skills/help/{code}.md"] = f"---\n{head}\n---\n{_ADVICE}\n"
    files[f"skills/help/{codes[0]}.md"] += edition
    files["blueprints/shop/blueprint.yml"] = "name: Shop\ncategories:\n- name: Facts\n"
    for number in range(MEMORIES):
        head = f"name: Fact {number}\ncategory: Facts"
        files[f"blueprints/shop/fact-{number}.md"] = f"---\n{head}\n---\n{_ADVICE}\n"
    return files


def write_library(edition: str, folder: Path) -> Path:
    for path, text in library(edition).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder
