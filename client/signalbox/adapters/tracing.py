"""Ties approvals to the agent's OpenTelemetry trace. With tracing off, this does nothing."""

from contextlib import AbstractContextManager

from opentelemetry import trace


def current_trace_id() -> str | None:
    context = trace.get_current_span().get_span_context()
    return trace.format_trace_id(context.trace_id) if context.trace_flags.sampled else None


def one_trace(workflow: str | None) -> AbstractContextManager[trace.Span]:
    """Keep the work before and after a pause together, so that it is one run with one grade."""
    attributes = {"gen_ai.operation.name": "invoke_workflow"}
    if workflow:
        attributes["gen_ai.workflow.name"] = workflow
    name = f"invoke_workflow {workflow or ''}".strip()
    return trace.get_tracer("signalbox").start_as_current_span(name, attributes=attributes)
