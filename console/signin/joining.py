"""The page behind an invitation link, and behind the first owner's."""

from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from accounts.authentication import open_invitation
from accounts.models import Member, User
from accounts.operations.invitations import accept_invitation
from console.errors import error_response
from console.forms import refusals_shown_on
from core.errors import SignalboxError


class NewAccountForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "username"}))
    name = forms.CharField(
        label="Your name", required=False, widget=forms.TextInput({"autocomplete": "name"})
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters, and not a common one.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@login_not_required
@sensitive_post_parameters("password")
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        return _invitation_page(request, secret)
    except SignalboxError as refusal:
        return error_response(request, refusal.status, refusal.message)


def _invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = open_invitation(secret)
    signed_in = request.user if isinstance(request.user, User) else None
    account = User.objects.filter(email=invitation.email).first()
    typed = request.POST if request.method == "POST" else None
    form = (
        forms.Form(typed) if account else NewAccountForm(typed, initial={"email": invitation.email})
    )
    if not account:
        form.fields["email"].disabled = bool(invitation.email)

    if form.is_valid():
        with refusals_shown_on(form):
            member = accept_invitation(secret=secret, signed_in=signed_in, **form.cleaned_data)
            return _welcome(request, member, is_signed_in=member.user == signed_in)
    context = {
        "invitation": invitation,
        "form": form,
        "must_sign_in": account is not None and account != signed_in,
    }
    return render(request, "console/signin/join.html", context, status=400 if form.errors else 200)


def _welcome(request: HttpRequest, member: Member, *, is_signed_in: bool) -> HttpResponse:
    home = f"{reverse('console:home')}?brain={member.organisation.slug}"
    if is_signed_in:
        return redirect(home)
    response: HttpResponse = perform_login(request, member.user, redirect_url=home)
    return response


urlpatterns = [path("join/<str:secret>/", join, name="join")]
