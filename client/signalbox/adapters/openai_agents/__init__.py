"""The OpenAI Agents SDK: `Approvals().run(agent, input)` in place of `Runner.run`."""

from signalbox.adapters.openai_agents.running import Approvals

__all__ = ["Approvals"]
