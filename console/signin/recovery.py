"""Getting back into an account: by mail, or through whoever runs the server.

No admin can do it for someone else. An account may belong to several organisations, and an
admin who could sign in as a colleague could give both halves of a two-person approval.
"""

from typing import Any

from allauth.account.forms import ResetPasswordKeyForm, default_token_generator
from allauth.account.utils import user_pk_to_url_str
from allauth.account.views import PasswordResetFromKeyView, PasswordResetView
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import User
from accounts.operations.profiles import revoke_tokens_of
from accounts.queries import memberships_of, normal_email
from console.signin.adapters import reset_link
from core.errors import NotFound
from core.transactions import atomically


class ForgottenPassword(PasswordResetView):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.CAN_SEND_EMAIL:
            return render(request, "console/signin/no_mail.html")
        return super().dispatch(request, *args, **kwargs)


class ChooseNewPassword(PasswordResetFromKeyView):
    @atomically
    def form_valid(self, form: ResetPasswordKeyForm) -> HttpResponse:
        revoke_tokens_of(form.user)
        return super().form_valid(form)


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
