"""Notification channels: the organisation's, and my own."""

from functools import partial
from typing import Any, ClassVar

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.urls import path

from accounts.permissions import Permission
from console.forms import FormPage
from console.settings.editing import EditForm
from console.views import Action
from core.redirects import RedirectAfter
from feed.models import Channel, ChannelKind, Priority
from feed.operations.channel_tests import send_test
from feed.operations.channels import (
    add_channel,
    filter_channel,
    remove_channel,
    require_charge_of,
    switch_channel,
)
from feed.queries.channels import channels_of, find_channel


class Filters(forms.Form):
    min_priority = forms.ChoiceField(label="Lowest priority to send", choices=Priority)
    only_decisions = forms.BooleanField(label="Only what needs a decision", required=False)


class MyFilters(Filters):
    only_assigned = forms.BooleanField(label="Only what is assigned to me", required=False)


class EditFilters(EditForm, Filters):
    pass


class EditMyFilters(EditForm, MyFilters):
    pass


class ChannelForm(Filters):
    field_order = ["kind", "address", "name"]

    kind = forms.ChoiceField(label="Send by", choices=ChannelKind)
    address = forms.CharField(
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
        help_text="An email address, your webhook's HTTPS address, a Slack or Discord webhook, "
        "or an Apprise address.",
    )
    name = forms.CharField(label="Name (optional)", required=False)


class MyChannelForm(ChannelForm, MyFilters):
    pass


class ChannelsPage(FormPage):
    personal: ClassVar[bool]
    template_name = "console/settings/channels.html"
    title = "Notifications"

    def get_context(self) -> dict[str, Any]:
        channels = channels_of(self.actor).filter(member__isnull=not self.personal)
        rows = [
            (each, _filters_for(each)(initial=vars(each), auto_id=f"%s-{each.id}"))
            for each in channels
        ]
        for each in channels:
            if str(each.id) == self.request.GET.get("tested"):
                self.report_test_of(each)
        return {"channels": rows, "personal": self.personal}

    def report_test_of(self, channel: Channel) -> None:
        if channel.last_error:
            messages.error(self.request, channel.last_error)
        else:
            self.tell(f"Sent a test to {channel.name}.")

    def submit(self, **typed: Any) -> str | HttpResponse:
        channel, secret = add_channel(actor=self.actor, personal=self.personal, **typed)
        if secret:
            return self.show(secret=secret)
        self.tell(f"Added {channel.name}. Choose Test to try it.")
        return self.url(_page_of(channel))


class Channels(ChannelsPage):
    section = "channels"
    permission = Permission.ADMINISTER
    form_class = ChannelForm
    personal = False


class MyChannels(ChannelsPage):
    form_class = MyChannelForm
    personal = True


class ChannelAction(Action):
    def perform(self, channel_id: str) -> str:
        channel = find_channel(self.actor, channel_id)
        self.tell(self.apply(channel))
        return self.url(_page_of(channel))

    def apply(self, channel: Channel) -> str:
        raise NotImplementedError


class TryChannel(Action):
    def perform(self, channel_id: str) -> RedirectAfter:
        channel = find_channel(self.actor, channel_id)
        require_charge_of(self.actor, channel)
        test = partial(send_test, actor=self.actor, channel=channel)
        return RedirectAfter(test, self.url(_page_of(channel), tested=channel.id))


class SwitchChannel(ChannelAction):
    def apply(self, channel: Channel) -> str:
        is_enabled = self.request.POST.get("state") == "on"
        switch_channel(actor=self.actor, channel=channel, is_enabled=is_enabled)
        return f"{'Resumed' if is_enabled else 'Paused'} {channel.name}."


class FilterChannel(ChannelAction):
    def apply(self, channel: Channel) -> str:
        _filters_for(channel)(self.request.POST).save(
            self.actor,
            read=lambda: vars(find_channel(self.actor, str(channel.id))),
            write=partial(filter_channel, channel=channel),
        )
        return f"Saved the filters of {channel.name}."


class RemoveChannel(ChannelAction):
    def apply(self, channel: Channel) -> str:
        remove_channel(actor=self.actor, channel=channel)
        return f"Nothing more will be sent to {channel.name}."


def _filters_for(channel: Channel) -> type[EditForm]:
    return EditMyFilters if channel.member_id else EditFilters


def _page_of(channel: Channel) -> str:
    return "my_channels" if channel.member_id else "channels"


urlpatterns = [
    path("channels/", Channels.as_view(), name="channels"),
    path("profile/channels/", MyChannels.as_view(), name="my_channels"),
    path("channels/<channel_id>/test/", TryChannel.as_view(), name="try_channel"),
    path("channels/<channel_id>/switch/", SwitchChannel.as_view(), name="switch_channel"),
    path("channels/<channel_id>/filters/", FilterChannel.as_view(), name="filter_channel"),
    path("channels/<channel_id>/remove/", RemoveChannel.as_view(), name="remove_channel"),
]
