"""LangGraph: `Approvals().invoke(graph, input, config)` answers the graph's interrupts."""

from signalbox.adapters.langgraph.interrupts import ask
from signalbox.adapters.langgraph.invoking import Approvals

__all__ = ["Approvals", "ask"]
