"""Clearing what was encrypted under a lost key, and saying what to enter again."""

from collections.abc import Iterator

from allauth.mfa.models import Authenticator

from accounts.actor import Actor
from accounts.events import events_visible_to, record_event
from accounts.models import Brain, CallbackSecret, Organisation, User
from accounts.queries import memberships_of
from core.encryption import encrypt
from core.text import reveal
from core.transactions import atomically
from core.webhooks import new_signing_secret
from feed.models import Channel, ChannelKind, Priority
from feed.operations.messages import send_message
from workflows.models import Execution


@atomically
def clear_lost_secrets(*, because: str) -> list[str]:
    """A line for each, for whoever runs the command."""
    lines = [
        *_variables(because),
        *_callback_secrets(because),
        *_channels(because),
        *_caller_tokens(),
    ]
    return [reveal(line) for line in (*lines, *_second_factors(because))]


def _variables(because: str) -> Iterator[str]:
    for brain in Brain.objects.exclude(encrypted_variables="").select_related("organisation"):
        actor = _restorer(brain)
        changes = events_visible_to(actor).filter(subject_id=brain.id, verb="variables changed")
        names = ", ".join(sorted({name for each in changes for name in each.detail["names"]}))
        brain.change(encrypted_variables="")
        record_event(actor=actor, subject=brain, verb="variables removed", because=because)
        yield f"Variables of {_name_of(brain)}: deploy it with its .env. It has had {names}."


def _callback_secrets(because: str) -> Iterator[str]:
    for secret in CallbackSecret.objects.select_related("brain__organisation"):
        brain = secret.brain
        secret.change(encrypted_secret=encrypt(new_signing_secret()))
        record_event(
            actor=_restorer(brain), subject=brain, verb="callback secret replaced", because=because
        )
        yield (
            f"Callback secret of {_name_of(brain)}: "
            "give any receiver the new one, from GET /callback-secret."
        )


def _channels(because: str) -> Iterator[str]:
    for channel in Channel.objects.select_related("organisation", "member__user"):
        if channel.kind == ChannelKind.EMAIL:  # whose address is also kept in the open
            channel.change(encrypted_address=encrypt(channel.destination))
            continue
        actor = _restorer(channel.organisation)
        record_event(actor=actor, subject=channel, verb="removed", because=because)
        channel.delete()
        whose = " ".join(str(each) for each in (channel.organisation, channel.member) if each)
        yield f"Channel '{channel.name}' of {whose}, to {channel.destination}: add it again."


def _caller_tokens() -> Iterator[str]:
    holders = Execution.objects.exclude(encrypted_caller_jwt="")
    for execution in holders.select_related("run__brain__organisation"):
        execution.change(encrypted_caller_jwt="")
        run = execution.run
        yield f"caller_jwt of run {run.reference} in {_name_of(run.brain)}: start a new run."


def _second_factors(because: str) -> Iterator[str]:
    """Left in place they would lock their holders out, so they go, and each holder is told."""
    holders = list(User.objects.filter(id__in=Authenticator.objects.values("user")))
    Authenticator.objects.all().delete()
    for user in holders:
        for member in memberships_of(user):
            actor = _restorer(member.organisation)
            verb = "second factor removed"
            record_event(actor=actor, subject=member, verb=verb, because=because)
            for brain in member.organisation.brains.order_by("created_at")[:1]:
                send_message(
                    actor=actor.within(brain),
                    title="Set up your second factor again",
                    body=f"It was removed because {because}. Until you set it up under "
                    "**Profile**, your password alone signs you in.",
                    assigned_to=user.email,
                    priority=Priority.URGENT,
                )
        yield f"Second factor of {user.email}: a password alone signs in until they set it up."


def _restorer(within: Brain | Organisation) -> Actor:
    return Actor.system(within, name="server command")


def _name_of(brain: Brain) -> str:
    return f"{brain.organisation.slug}/{brain.slug}"
