"""Getting back into an account without mail, through whoever runs the server.

No admin can do it for someone else. An account may belong to several organisations, and an
admin who could sign in as a colleague could give both halves of a two-person approval.
"""

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.urls import reverse

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import User
from accounts.queries import memberships_of, normal_email
from core.errors import NotFound
from core.transactions import atomically


@atomically
def recover_account(*, email: str, remove_second_factor: bool) -> str:
    """A one-time link at which this person sets a new password. For the server's operator."""
    user = User.objects.filter(email=normal_email(email)).first()
    if user is None:
        raise NotFound(f"No account has the address {email}.")
    if remove_second_factor:
        Authenticator.objects.filter(user=user).delete()
    for member in memberships_of(user):
        record_event(
            actor=Actor.system(member.organisation, name="server command"),
            subject=member,
            verb="password reset link issued",
            second_factor_removed=remove_second_factor,
        )
    return reset_link(f"{user_pk_to_url_str(user)}-{default_token_generator.make_token(user)}")


def reset_link(key: str) -> str:
    user_id, _, token = key.partition("-")
    return settings.PUBLIC_URL + reverse("account_reset_password_from_key", args=[user_id, token])
