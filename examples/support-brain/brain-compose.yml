# A support agent for an invented online shop. Copy this folder and make it yours.
# Only the files that are listed here, or in a manifest listed here, are deployed.
name: Support agent
description: Answers the customers of a sample shop, and learns from how its answers are graded.

# Arms the triggers that name a learning mode: off, low, medium or high.
learning-mode: low

# The agent's edits to prose apply at once, unless they shape an eval or a workflow that has
# `approvers`. Write `all` to have a person review every edit.
review-changes: capabilities

connectors:
  - connectors/shop.yml

tools:
  - tools/shop/tools.yml

skills:
  - skills/support/skillbook.yml

blueprints:
  - blueprints/shop/blueprint.yml

workflows:
  - workflows/persona.md
  - workflows/support.md
  - workflows/sort-ticket.md
  - workflows/grade.md
  - workflows/improve.md
  # These three call no model, so they need no API key.
  - workflows/add-reply-rule.md
  - workflows/record-lesson.md
  - workflows/tell-team.md
