"""Names that a model provider would refuse, and with them every request of the workflow.

Only a deploy checks them, so that a stored release that has one can still be run and edited.
"""

import re
from collections.abc import Iterator

from brains.loading import LoadedBrain
from brains.problems import InvalidBrain, Problem
from brains.tools import ToolSpec

# OpenAI's limit on a tool's name, and Anthropic's on a parameter's.
LONGEST_NAME = 64
_REFUSED_IN_PARAMETER = re.compile(r"[^A-Za-z0-9_.-]+")


def check_offered_names(loaded: LoadedBrain) -> None:
    workflows = loaded.definition.workflows.values()
    offered = {name for each in workflows for name in (*each.tools, *each.available_tools)}
    never_seen = {call.tool for each in workflows for call in each.input_tools} - offered
    tools = (tool for tool in loaded.definition.tools.values() if tool.name not in never_seen)
    if errors := [problem for tool in tools for problem in _refusals(loaded, tool)]:
        raise InvalidBrain(errors)


def _refusals(loaded: LoadedBrain, tool: ToolSpec) -> Iterator[Problem]:
    if len(tool.name) > LONGEST_NAME:
        message = f"Model providers refuse a tool name of {len(tool.name)} characters."
        yield loaded.problem(tool.path, ["name"], message, f"Shorten it to {LONGEST_NAME}.")
    for place, parameter in enumerate(tool.parameters):
        name = parameter.name
        is_refused = len(name) > LONGEST_NAME or _REFUSED_IN_PARAMETER.search(name)
        if parameter.is_exposed and is_refused:
            remedy = f"Use up to {LONGEST_NAME} letters, digits, '_', '-' and '.'"
            if not parameter.param:
                remedy += f", and add 'param: {name}' to send it under this name"
            message = f"Model providers refuse the parameter name '{name}'."
            yield loaded.problem(tool.path, ["parameters", place, "name"], message, f"{remedy}.")
