"""Whole brains, as {path: text}."""

import pytest

from brains import Folder
from tests.support.server import ROOT

EXAMPLE = ROOT / "examples" / "support-brain"
STARTER = ROOT.parent / "shared" / "brains" / "starter-brain"

needs_starter = pytest.mark.usefixtures("starter_brain")

SKILL = "skills/help/HLP101-tone.md"
BOOK = "skills/help/skillbook.yml"
CHAT = "workflows/chat.md"
TOOL = "tools/shop/refund.yml"
ENTRY = "blueprints/shop/hours.md"

SMALL = {
    "brain-compose.yml": """\
name: Help desk
learning-mode: off
connectors: connectors/shop.yml
tools: [tools/shop/tools.yml]
skills:
  - skills/help/skillbook.yml
blueprints:
  - blueprints/shop/blueprint.yml
workflows:
  - workflows/persona.md
  - workflows/chat.md  # the café's own
  - workflows/sort.md
""",
    "connectors/shop.yml": "name: shop\nurl: https://shop.example\nauth-type: none\n",
    "tools/shop/tools.yml": "name: Shop\ndescription: Orders.\ntools:\n  - refund.yml\n",
    TOOL: """\
name: refund
description: Gives money back for an order.
requires-approval: true
api:
  path: /refunds
  connector: shop
parameters:
  - name: amount
    type: decimal
""",
    BOOK: """\
name: Help
code: HLP
prefix: HLP
categories:
  - name: Replies
    skills:
      - HLP101-tone.md
  - name: Orders
    skills: []
""",
    SKILL: """\
---
name: Tone
code: HLP101
version: 1.0
description: How to sound when apologising.
tools: refund, list_users
---
Be warm. Be brief.
""",
    "blueprints/shop/blueprint.yml": "name: Shop\ncategories:\n- name: Facts\n- name: Lessons\n",
    ENTRY: "---\nname: Opening hours\ncategory: facts\n---\nWe open at nine.\n",
    "workflows/persona.md": "---\nname: Persona\ncode: WF-PERSONA\ntype: SYSTEM\n---\nBe kind.\n",
    CHAT: """\
---
name: Chat
code: WF-CHAT
version: 3
model: none
system-prompt-code: WF-PERSONA
max-turns: 5
tools:
  - get_skill
available-tools: refund, send_message
injected-skills: HLP101
---
Help the customer.
""",
    "workflows/sort.md": "---\nname: Sort\ncode: WF-SORT\nmodel: none\n---\nSort it.\n",
}


def edited(path, old, new, files=SMALL):
    assert old in files[path]
    return files | {path: files[path].replace(old, new, 1)}


def example():
    return dict(Folder(EXAMPLE))


def write(files, folder):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder
