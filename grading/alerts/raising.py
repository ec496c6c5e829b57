"""An alert is a message about a workflow, which asks for a review."""

from typing import Any

from feed.models import AttentionClass, ItemKind
from feed.operations.items import raise_item
from workflows.models import Workflow


def raise_alert(workflow: Workflow, **item: Any) -> None:
    raise_item(
        brain=workflow.brain,
        kind=ItemKind.MESSAGE,
        sender_type="system",
        sender_name=workflow.code,
        attention_class=AttentionClass.REVIEW,
        **item,
    )
