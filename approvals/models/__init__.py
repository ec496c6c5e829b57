from approvals.models.credentials import Credential
from approvals.models.requests import ESCALATION_TYPES, Waitpoint, WaitpointStatus, WaitpointType

__all__ = ["ESCALATION_TYPES", "Credential", "Waitpoint", "WaitpointStatus", "WaitpointType"]
