from accounts.models.brains import Brain, LearningMode
from accounts.models.callbacks import CallbackSecret
from accounts.models.events import ActorKind, Event, EventText
from accounts.models.people import Member, Organisation, Role, User
from accounts.models.records import BaseModel, Record
from accounts.models.scoped import BrainRecord, ReferencedRecord, Scoped
from accounts.models.tokens import BrainKey, Invitation, KeyScope, PersonalToken

__all__ = [
    "ActorKind",
    "BaseModel",
    "Brain",
    "BrainKey",
    "BrainRecord",
    "CallbackSecret",
    "Event",
    "EventText",
    "Invitation",
    "KeyScope",
    "LearningMode",
    "Member",
    "Organisation",
    "PersonalToken",
    "Record",
    "ReferencedRecord",
    "Role",
    "Scoped",
    "User",
]
