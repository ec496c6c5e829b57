"""A LangGraph agent whose refunds wait for a person.

pip install './client[langgraph]' 'langchain[openai]' openinference-instrumentation-langchain
Set SIGNALBOX_URL, SIGNALBOX_TOKEN and OPENAI_API_KEY, and see exporter.py.
"""

from exporter import export_traces
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from openinference.instrumentation.langchain import LangChainInstrumentor

from signalbox.adapters.langgraph import Approvals

export_traces()
LangChainInstrumentor().instrument()


def refund(order: str, amount: int) -> str:
    """Refund part of an order, in pounds."""
    return f"Refunded {amount} on {order}."


agent = create_agent(
    "openai:gpt-5.5",
    name="refunds",
    tools=[refund],
    middleware=[HumanInTheLoopMiddleware({"refund": True})],
    checkpointer=InMemorySaver(),
)

question = {"messages": ["Order A-17 arrived broken. Refund 40 pounds."]}
result = Approvals().invoke(agent, question, {"configurable": {"thread_id": "A-17"}})
print(result["messages"][-1].text)
