"""Ties approvals to the agent's OpenTelemetry trace."""

import uuid
from contextlib import AbstractContextManager

from opentelemetry import trace


def run_id_for(run: str) -> str:
    """The trace id. Without one, a stand-in, by which the server still knows a run's repeats."""
    context = trace.get_current_span().get_span_context()
    if context.trace_flags.sampled:
        return trace.format_trace_id(context.trace_id)
    return uuid.uuid5(uuid.NAMESPACE_OID, run).hex


def one_trace(workflow: str | None) -> AbstractContextManager[trace.Span]:
    """Keep the work before and after a pause together, so that it is one run with one grade."""
    attributes = {"gen_ai.operation.name": "invoke_workflow"}
    if workflow:
        attributes["gen_ai.workflow.name"] = workflow
    name = f"invoke_workflow {workflow or ''}".strip()
    return trace.get_tracer("signalbox").start_as_current_span(name, attributes=attributes)
