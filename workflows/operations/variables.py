"""A brain's variables, which come from the `.env` beside its manifest."""

import re
from collections.abc import Collection, Mapping
from zoneinfo import available_timezones

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Brain
from accounts.permissions import Permission
from core.errors import Invalid
from core.limits import NOTE_CHARACTERS
from core.text import checked_text, reveal
from core.transactions import atomically

# These configure the command that deploys, and may hold its user's own token.
LOCAL_PREFIXES = ("SIGNALBOX_", "TELOS_")


@atomically
def update_variables(
    *, actor: Actor, brain: Brain, variables: Mapping[str, str], unset: Collection[str] = ()
) -> list[str]:
    """Set these and keep the rest, so a deploy without `.env` loses nothing. Names what changed."""
    actor.require(Permission.ADMINISTER)
    before = brain.variables()
    given = {
        _checked_name(name): checked_text(value, field=name, limit=NOTE_CHARACTERS)
        for name, value in variables.items()
        if value.strip() and not name.startswith(LOCAL_PREFIXES)
    }
    after = {name: value for name, value in (before | given).items() if name not in unset}
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    if changed:
        brain.set_variables(after)
        record_event(actor=actor, subject=brain, verb="variables changed", names=changed)
    return changed


def zone_named(name: str) -> str | None:
    """The IANA name of this zone, in whichever letter case it was written."""
    return next((z for z in available_timezones() if z.lower() == name.strip().lower()), None)


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.-]{0,199}", name):
        raise Invalid(f"'{reveal(name[:40])}' cannot be a variable's name.", field="variables")
    return name
