"""Where django-allauth's defaults are not ours."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.core.mail import EmailMessage
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from accounts.operations.profiles import record_sign_in_change
from accounts.operations.recovery import reset_link
from console.errors import error_response
from core.encryption import decrypt, encrypt
from core.threads import WAITING_THREADS

logger = logging.getLogger(__name__)


def too_many_attempts(request: HttpRequest) -> HttpResponse:
    return error_response(request, 429, "Wait a minute, then try again.")


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That email address and password do not match.",
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def get_reset_password_from_key_url(self, key: str) -> str:
        return reset_link(key)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("console:profile")

    def send_notification_mail(self, template_prefix: str, user: Any, *_: Any, **__: Any) -> None:
        """allauth calls this after each change to how someone signs in. We log it instead."""
        change = template_prefix.rpartition("/")[2].replace("totp", "second factor")
        record_sign_in_change(user, verb=change.replace("_", " "))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Unawaited: a slow page, or an error, would show that this address has an account."""
        WAITING_THREADS.submit(_send, self.render_mail(template_prefix, email, context))


def _send(message: EmailMessage) -> None:
    try:
        message.send()
    except (OSError, ValueError) as error:
        logger.error("The mail server did not take a sign-in email: %s", error)


class SecondFactorAdapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return decrypt(encrypted_text)
