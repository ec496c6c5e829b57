"""What each person sets for themselves."""

from functools import cache
from zoneinfo import available_timezones

from django.utils.timezone import now

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import User
from accounts.queries import memberships_of
from core.errors import Forbidden, Invalid
from core.text import checked_name
from core.transactions import atomically


@cache
def known_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


@atomically
def update_profile(*, actor: Actor, name: str, timezone: str) -> None:
    if actor.member is None:
        raise Forbidden("Only a person has a profile.")
    name = checked_name(name)
    if timezone and timezone not in known_zones():
        raise Invalid("Choose a time zone from the list.", field="timezone")
    actor.member.user.change(name=name, timezone=timezone)
    record_event(
        actor=actor, subject=actor.member, verb="profile changed", name=name, zone=timezone
    )


@atomically
def record_sign_in_change(user: User, *, verb: str) -> None:
    """An account spans organisations, so each of their logs hears of it."""
    for member in memberships_of(user):
        record_event(actor=Actor.of_member(member), subject=member, verb=verb)


@atomically
def revoke_tokens_of(user: User) -> None:
    """After a password reset: whoever had the account before may have made themselves a token."""
    user.tokens.filter(revoked_at=None).update(revoked_at=now())
    record_sign_in_change(user, verb="tokens revoked")
