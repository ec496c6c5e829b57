"""The parts of the brain format that Signalbox accepts but does not act on."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from brains.definition import BrainDefinition
from brains.tools import ToolSpec
from brains.workflow import WorkflowSpec

ENTITIES = "entities"
UNITS_OF_WORK = "units of work"
OAUTH = "OAuth connectors"
OUTBOUND_MCP = "outbound MCP"
SIMULATION = "simulation"
COMPACTION = "compaction"
VOICE = "voice deployment"
WEIGHTS = "entry weights (a task whose trigger asks for one waits for approval)"

ABSENT_SYSTEM_TOOLS = {
    "compact_context": COMPACTION,
    "get_sample_tool_results": SIMULATION,
    "activate_tools": "activate_tools (find_available_tools loads the tools that it finds)",
    "create_inbox_cluster": WEIGHTS,
    "set_heartbeat_cadence": UNITS_OF_WORK,
    "transcribe_image": "transcription",
    "run_workflow": "run_workflow (declare a workflow tool instead)",
    **{
        f"{verb}_uow_{record}": UNITS_OF_WORK
        for verb in ("add", "get", "list", "update")
        for record in ("context", "data")
    },
}


def why_unsupported(definition: BrainDefinition, tool_name: str) -> str | None:
    """The error for a call to this tool, if it needs something that Signalbox lacks."""
    tool = definition.tools.get(tool_name)
    feature = next(_needs(definition, tool), None) if tool else ABSENT_SYSTEM_TOOLS.get(tool_name)
    return feature and f"'{tool_name}' cannot be used: Signalbox does not support {feature}."


def unsupported_features(
    definition: BrainDefinition, system_tools: Collection[str]
) -> dict[str, list[str]]:
    """Each feature once, with the files that mention it."""
    paths: defaultdict[str, set[str]] = defaultdict(set)
    for feature, path in _mentions(definition, system_tools):
        paths[feature].add(path)
    return {feature: sorted(paths[feature]) for feature in sorted(paths, key=str.casefold)}


def _mentions(brain: BrainDefinition, system_tools: Collection[str]) -> Iterator[tuple[str, str]]:
    root = brain.manifest_path
    if brain.manifest.entities:
        yield ENTITIES, root
    if brain.manifest.unitsofwork:
        yield UNITS_OF_WORK, root
    for blueprint in brain.blueprints.values():
        if not blueprint.is_brain_scoped:
            yield ENTITIES if blueprint.scope.type == "entity" else UNITS_OF_WORK, blueprint.path
    for connector in brain.connectors.values():
        if connector.auth_type == "oauth2":
            yield OAUTH, connector.path
        if connector.type == "elevenlabs":
            yield VOICE, connector.path
    for tool in brain.tools.values():
        yield from ((feature, tool.path) for feature in _needs(brain, tool))
        if tool.system and tool.system.tool not in (*system_tools, *ABSENT_SYSTEM_TOOLS):
            yield f"the system tool {tool.system.tool}", tool.path
    for workflow in brain.workflows.values():
        yield from ((feature, workflow.path) for feature in _workflow_needs(brain, workflow))


def _needs(brain: BrainDefinition, tool: ToolSpec) -> Iterator[str]:
    if tool.roles:  # Ignoring them would open the tool to every caller.
        yield "tools that only some roles may call"
    if tool.mcp is not None:
        yield OUTBOUND_MCP
    if tool.system and tool.system.tool in ABSENT_SYSTEM_TOOLS:
        yield ABSENT_SYSTEM_TOOLS[tool.system.tool]
    connector = brain.connectors.get(tool.api.connector) if tool.api else None
    if connector and connector.auth_type == "oauth2":
        yield OAUTH
    if any(parameter.entity for parameter in tool.parameters):
        yield ENTITIES
    if any(parameter.unitofwork for parameter in tool.parameters):
        yield UNITS_OF_WORK


def _workflow_needs(brain: BrainDefinition, workflow: WorkflowSpec) -> Iterator[str]:
    if workflow.type == "SIMULATION":
        yield SIMULATION
    if workflow.type == "COMPACTION" or str(workflow.auto_compaction or "off").lower() != "off":
        yield COMPACTION
    if workflow.type == "MCP":
        yield "MCP workflows"
    if len(workflow.models) > 1 or workflow.failover_workflow:
        yield "failover (only the first model is used)"
    if any(trigger.needs_weight for trigger in workflow.parsed_triggers):
        yield WEIGHTS
    if workflow.deployment_type:
        yield VOICE
    if workflow.triggers_from("unitofwork"):
        yield UNITS_OF_WORK
    for name in (*workflow.tools, *workflow.available_tools):
        if name in ABSENT_SYSTEM_TOOLS and name not in brain.tools:
            yield ABSENT_SYSTEM_TOOLS[name]
