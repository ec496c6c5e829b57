"""An OpenAI Agents SDK agent whose refunds wait for a person.

pip install './client[openai-agents]'
Set SIGNALBOX_URL, SIGNALBOX_TOKEN and OPENAI_API_KEY.
"""

from agents import Agent, function_tool, set_default_openai_api, set_tracing_disabled

from signalbox.adapters.openai_agents import Approvals

set_default_openai_api("chat_completions")  # So that OPENAI_BASE_URL may name a local server.
set_tracing_disabled(True)  # The SDK's own traces go to OpenAI.


@function_tool(needs_approval=True)
def refund(order: str, amount: int) -> str:
    """Refund part of an order, in pounds."""
    return f"Refunded {amount} on {order}."


agent = Agent(name="refunds", model="gpt-5.5", tools=[refund])

result = Approvals().run_sync(agent, "Order A-17 arrived broken. Refund 40 pounds.")
print(result.final_output)
