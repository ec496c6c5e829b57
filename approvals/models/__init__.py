from approvals.models.credentials import Credential
from approvals.models.requests import (
    ESCALATION_TYPES,
    ApprovalRequest,
    RequestStatus,
    RequestType,
    Signature,
)

__all__ = [
    "ESCALATION_TYPES",
    "ApprovalRequest",
    "Credential",
    "RequestStatus",
    "RequestType",
    "Signature",
]
