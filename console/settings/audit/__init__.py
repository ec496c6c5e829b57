"""The audit log: who did what, and when."""

from console.settings.audit.admin import EventAdmin

__all__ = ["EventAdmin"]
