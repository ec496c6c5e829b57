"""The pages at which someone who has forgotten their password chooses another."""

from typing import Any

from allauth.account.forms import ResetPasswordKeyForm
from allauth.account.views import PasswordResetFromKeyView, PasswordResetView
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from accounts.operations.profiles import revoke_tokens_of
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
