"""Pydantic AI: `Agent(..., capabilities=[Approvals()])`."""

from signalbox.adapters.pydantic_ai.capability import Approvals

__all__ = ["Approvals"]
