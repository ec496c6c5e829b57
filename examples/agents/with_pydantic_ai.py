"""A Pydantic AI agent whose refunds wait for a person.

pip install './client[pydantic-ai]' 'pydantic-ai-slim[openai]'
Set SIGNALBOX_URL, SIGNALBOX_TOKEN and OPENAI_API_KEY, and see exporter.py.
"""

from exporter import export_traces
from pydantic_ai import Agent

from signalbox.adapters.pydantic_ai import Approvals

export_traces()
Agent.instrument_all()

agent = Agent("openai-chat:gpt-5.5", name="refunds", capabilities=[Approvals()])


@agent.tool_plain(requires_approval=True)
def refund(order: str, amount: int) -> str:
    """Refund part of an order, in pounds."""
    return f"Refunded {amount} on {order}."


print(agent.run_sync("Order A-17 arrived broken. Refund 40 pounds.").output)
