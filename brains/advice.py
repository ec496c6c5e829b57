"""Warnings about files that are valid, but will not do what their author expects."""

from collections.abc import Collection, Iterator
from urllib.parse import urlsplit

from brains.knowledge import BlueprintEntrySpec
from brains.loading import LoadedBrain
from brains.problems import Problem
from brains.templates import unpaired_tags
from brains.tools import ROLES, ToolSpec, parameter_type
from brains.workflow import WorkflowSpec


def advice_for(loaded: LoadedBrain) -> Iterator[Problem]:
    brain = loaded.definition
    for workflow in brain.workflows.values():
        yield from _about_triggers(loaded, workflow)
        yield from _about_tags(workflow, brain.files[workflow.path].text)
    for tool in brain.tools.values():
        yield from _about_tool(loaded, tool)
        yield from _about_approver(loaded, tool)
    firsts: dict[str, BlueprintEntrySpec] = {}
    for entry in brain.memory:
        if (first := firsts.setdefault(entry.name.casefold(), entry)) is not entry:
            message = f"{first.path} has the same title, and tools find entries by title."
            yield loaded.problem(entry.path, ["name"], message, "Rename one.")


def unset_variables(loaded: LoadedBrain, variables: Collection[str]) -> Iterator[Problem]:
    brain = loaded.definition
    needs: list[tuple[str, list[str | int], str]] = []
    for connector in brain.connectors.values():
        needs.append((connector.path, ["url-env"], connector.url_env))
        if connector.auth_type == "api-key":
            needs.append((connector.path, ["auth-type"], connector.api_key_variable))
        for place, default in enumerate(connector.request_defaults):
            needs.append((connector.path, ["request-defaults", place, "secret"], default.secret))
    for tool in brain.tools.values():
        for place, parameter in enumerate(tool.parameters if tool.api else ()):
            needs.append((tool.path, ["parameters", place, "secret"], parameter.secret))
    for path, at, name in needs:
        if name and name not in variables:
            message = f"{name} is not set, so calls that need it will fail."
            yield loaded.problem(path, at, message, "Set it in .env.")


def _about_triggers(loaded: LoadedBrain, workflow: WorkflowSpec) -> Iterator[Problem]:
    path = workflow.path
    is_held_back = workflow.trigger_mode == "manual" and "trigger_mode" in workflow.model_fields_set
    if is_held_back and workflow.triggers_from("inbox") and not workflow.approvers:
        yield loaded.problem(
            path,
            ["trigger-mode"],
            "'trigger-mode: manual' does not hold back an inbox trigger.",
            "To have a person approve each task, set 'approvers: 1'.",
        )
    for place, trigger in enumerate(workflow.parsed_triggers):
        if trigger.source == "workflowrun" and trigger.subject not in (
            "*",
            *loaded.definition.workflows,
        ):
            message = f"'{trigger.subject}' is neither a learning mode nor one of these workflows."
            remedy = "Check it, unless it is an agent that runs elsewhere."
            yield loaded.problem(path, ["trigger", place], message, remedy)
        if not trigger.source:
            message = f"Nothing fires the trigger '{workflow.triggers[place]}'."
            remedy = "Use inbox:ROUTING_TYPE, inbox:* or workflowrun:complete."
            yield loaded.problem(path, ["trigger", place], message, remedy)
    if workflow.triggers_from("inbox") and workflow.type != "TRIGGERED":
        message = f"A {workflow.type} workflow gets no tasks from its trigger."
        yield loaded.problem(path, ["trigger"], message, "Set 'type: TRIGGERED'.")


def _about_tags(workflow: WorkflowSpec, text: str) -> Iterator[Problem]:
    first_line = text.count("\n", 0, text.rfind(workflow.body)) + 1
    for tag in unpaired_tags(workflow.body)[:10]:
        yield Problem(
            workflow.path,
            first_line + workflow.body.count("\n", 0, tag.start()),
            f"{tag[0]} lacks its other half, and will be shown as it is.",
            "Open and close each block.",
        )


def _about_tool(loaded: LoadedBrain, tool: ToolSpec) -> Iterator[Problem]:
    for place, parameter in enumerate(tool.parameters):
        written = loaded.documents[tool.path].data["parameters"][place].get("type", "string")
        if parameter_type(written) is None:
            yield loaded.problem(
                tool.path,
                ["parameters", place, "type"],
                f"'{written}' is not a type, so '{parameter.name}' is passed as a string.",
                "Use string, int, decimal, boolean, date, datetime or json.",
            )
    allowed = loaded.definition.manifest.allowed_callback_domains
    if tool.api and allowed:
        connector = loaded.definition.connectors.get(tool.api.connector)
        host = _host_of(connector.url if connector else tool.api.path)
        if host and host not in allowed:
            message = f"The manifest does not allow {host}, so calls will be refused."
            remedy = "Add it to 'allowed-callback-domains'."
            yield loaded.problem(tool.path, ["api"], message, remedy)


def _about_approver(loaded: LoadedBrain, tool: ToolSpec) -> Iterator[Problem]:
    at = ["audit", "approver-role"] if "approver-role" in tool.audit else ["approver-role"]
    if tool.approver_role and not tool.requires_approval:
        message = "'approver-role' has no effect, because the tool waits for nobody."
        yield loaded.problem(tool.path, at, message, "Set 'requires-approval: true'.")
    elif tool.approver_role.upper() != tool.deciding_role:
        message = f"'{tool.approver_role[:60]}' is not a role, so only an owner may decide a call."
        yield loaded.problem(tool.path, at, message, f"Use one of {', '.join(ROLES[1:])}.")


def _host_of(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
