"""Channels, and what they hear."""

import asyncio
import base64
import hmac

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from accounts.actor import Actor
from core.errors import Forbidden, Invalid, NotFound
from feed.models import Channel, Delivery
from feed.notifications.services import service_at
from feed.operations.channel_tests import send_test
from feed.operations.channels import add_channel, remove_channel, switch_channel
from feed.operations.dispatch import BURST, RETRY_DELAYS, begin_attempt
from feed.queries.channels import channels_of


@pytest.fixture
def admin(owner):
    return Actor.of_member(owner)


@pytest.fixture
def webhook(admin, service):
    return add_channel(actor=admin, kind="webhook", address=f"{service.url}/hook/t0ken")


@pytest.fixture
def mailbox(db, settings, mailoutbox):
    settings.CAN_SEND_EMAIL = True
    return mailoutbox


def error_of_test(actor, channel):
    async_to_sync(send_test)(actor=actor, channel=channel)
    return Channel.objects.get(id=channel.id).last_error


def let_time_pass():
    Channel.objects.update(ready_at=timezone.now(), burst_started_at=None)


def test_a_webhook_is_signed_masked_and_links_to_the_card(webhook, service, manager, ask, work):
    channel, secret = webhook
    ask(title="Use sk-ant-a1B2a1B2a1B2a1B2a1B2", arguments={"card": "4242"})

    work()

    (request,) = service.requests
    headers, key = request.headers, base64.b64decode(secret.removeprefix("whsec_"))
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + request.body
    signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{signature}"
    (item,) = request.json["items"]
    assert item["title"] == "Use [masked]"
    assert item["url"] == f"http://127.0.0.1:8000/console/feed/{manager.only()['id']}/"
    stored = str(Channel.objects.values().get(id=channel.id))
    assert "t0ken" not in stored
    assert secret not in stored


def test_a_failed_notification_is_repeated_as_it_was_and_then_given_up(
    webhook, service, tell, work
):
    service.respond = lambda request: (503, "Down")
    tell("First")
    work()
    tell("Second")
    work()
    assert len(service.requests) == 1
    assert "503" in Channel.objects.get().last_error

    for _ in RETRY_DELAYS[1:]:
        let_time_pass()
        work()
    service.respond = lambda request: (503 if b"First" in request.body else 200, "")
    let_time_pass()
    work()

    *failures, success = service.requests
    assert len(failures) == len(RETRY_DELAYS) + 1
    assert len({(each.headers["webhook-id"], each.body) for each in failures}) == 1
    assert success.json["items"][0]["title"] == "Second"
    assert list(Delivery.objects.order_by("id").values_list("status", flat=True)) == [
        *("failed", "sent")
    ]


def test_a_notification_outlives_the_worker_that_was_sending_it(webhook, service, tell, work):
    tell()
    assert begin_attempt(channel_id=webhook[0].id, number=0)
    assert begin_attempt(channel_id=webhook[0].id, number=0) is None
    work()
    assert service.requests == []

    let_time_pass()
    work()

    assert len(service.requests) == 1


def test_a_flood_becomes_one_digest_without_what_was_dealt_with(
    webhook, service, manager, tell, work
):
    for number in range(BURST + 12):
        last = tell(f"News {number}")
        work()
    manager.mark(last, "resolved")
    assert len(service.requests) == BURST

    let_time_pass()
    work()

    assert len(service.requests) == BURST + 1
    assert service.requests[-1].json["title"] == "11 items need attention"


def test_repeats_notify_only_when_they_come_back_or_get_worse(
    webhook, service, manager, tell, work
):
    def notifications_after(**fields):
        item = tell(threadKey="disk", **fields)
        work()
        return item, len(service.requests)

    item, _ = notifications_after()
    assert notifications_after() == (item, 1)
    assert notifications_after(priority="urgent") == (item, 2)
    manager.mark(item, "resolved")
    assert notifications_after() == (item, 3)


def test_asking_again_notifies_nobody(webhook, service, api, manager, ask, work):
    call = {"tool": "refund", "runId": "a" * 32}
    source = ask(key="k", **call)
    work()
    manager.reject(source)

    api.post("/waitpoints", {"key": "k", "title": "Refund order 7"} | call)
    ask(**call)
    work()

    assert len(service.requests) == 1


def test_an_assignee_is_told_by_email_until_they_opt_out(mailbox, manager, ask, tell, work):
    actor = Actor.of_member(manager.member)
    ask(title="Refund\r\nBcc: all@acme.example", assignedTo=manager.email)
    tell("For everyone")
    work()

    (mail,) = mailbox
    assert mail.recipients() == [manager.email]
    assert mail.subject == "[Signalbox] Approval in support: Refund Bcc: all@acme.example"
    assert f"/console/feed/{manager.only(kind='waitpoint')['id']}/" in mail.body

    remove_channel(actor=actor, channel=channels_of(actor).get())
    ask(assignedTo=manager.email)
    work()
    assert len(mailbox) == 1


def test_assigning_a_task_tells_the_assignee_alone(
    mailbox, webhook, service, api, manager, waiting_task, work
):
    task = waiting_task()

    api.post("/tools/assign_task_to_user", {"task_reference": task, "email": manager.email})
    work()

    assert [mail.to for mail in mailbox] == [[manager.email]]
    assert len(service.requests) == 1


def test_each_channel_hears_only_what_its_owner_may_see_and_wants(
    admin, member, service, tell, ask, work
):
    junior = member("MEMBER")
    for name, actor, options in [
        ("shared", admin, {}),
        ("urgent", admin, {"min_priority": "urgent"}),
        ("decisions", admin, {"only_decisions": True}),
        ("junior", Actor.of_member(junior), {"personal": True}),
    ]:
        add_channel(actor=actor, kind="webhook", address=f"{service.url}/{name}", **options)
    tell("Private", assignedTo=junior.email)
    tell("Managers", role="MANAGER", priority="urgent")
    ask(title="Decide")

    work()

    assert {r.path: [item["title"] for item in r.json["items"]] for r in service.requests} == {
        "/shared": ["Managers", "Decide"],
        "/urgent": ["Managers"],
        "/decisions": ["Decide"],
        "/junior": ["Private", "Decide"],
    }


def test_admins_keep_the_organisations_channels_and_members_their_own(admin, webhook, manager):
    actor = Actor.of_member(manager.member)
    own, _ = add_channel(actor=actor, kind="email", address=manager.email, personal=True)

    assert (list(channels_of(actor)), list(channels_of(admin))) == ([own], [webhook[0]])
    with pytest.raises(Forbidden):
        add_channel(actor=actor, kind="email", address=manager.email)
    with pytest.raises(Forbidden):
        error_of_test(actor, webhook[0])
    with pytest.raises(NotFound):
        switch_channel(actor=admin, channel=own, is_enabled=False)


def test_the_test_button_says_what_went_wrong(admin, webhook, service, settings):
    assert error_of_test(admin, webhook[0]) == ""
    assert service.requests[0].json["type"] == "channel.tested"

    settings.PRIVATE_HOSTS = []
    assert "SIGNALBOX_PRIVATE_HOSTS" in error_of_test(admin, webhook[0])
    assert len(service.requests) == 1
    email, _ = add_channel(actor=admin, kind="email", address="ops@acme.example")
    assert "EMAIL_URL" in error_of_test(admin, email)


def test_presses_of_the_test_button_that_overlap_send_one_test(admin, webhook, service):
    async def press_eight_times():
        await asyncio.gather(*(send_test(actor=admin, channel=webhook[0]) for _ in range(8)))

    async_to_sync(press_eight_times)()

    assert len(service.requests) == 1


def pause_and_resume(actor, channel):
    for is_enabled in (False, True):
        switch_channel(actor=actor, channel=channel, is_enabled=is_enabled)


@pytest.mark.parametrize("see_to", [error_of_test, pause_and_resume])
def test_what_waited_out_an_outage_is_sent_once_somebody_sees_to_the_channel(
    admin, webhook, service, ask, work, see_to
):
    service.respond = lambda request: (503, "Down")
    ask(title="During")
    work()
    Channel.objects.update(ready_at=timezone.now() + RETRY_DELAYS[-1])
    service.respond = lambda request: (200, "")
    ask(title="After")

    see_to(admin, webhook[0])
    work()

    assert [each.json["items"][0]["title"] for each in service.requests[-2:]] == ["During", "After"]


def test_apprise_sends_inert_text_and_follows_no_redirect(admin, service, tell, work):
    address = service.url.replace("http", "json") + "/chat"
    channel, _ = add_channel(actor=admin, kind="apprise", address=address)
    tell("Look <!channel> @everyone [here](https://elsewhere.example)")
    work()

    message = service.requests[0].json["message"]
    assert "/console/feed/" in message
    assert not any(markup in message for markup in ("<!channel>", "@everyone", "]("))

    service.respond = lambda request: (307, "", {"Location": f"{service.url}/elsewhere"})
    assert "did not accept" in error_of_test(admin, channel)
    assert {request.path for request in service.requests} == {"/chat"}


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("slack://T0001/B0002/abcdef/#ops", "hooks.slack.com"),
        ("https://hooks.slack.com/services/T0001/B0002/abcdef", "hooks.slack.com"),
        ("tgram://123456789:abcdefg_hijklmnop/42", "api.telegram.org"),
        ("ntfys://ntfy.sh/ops", "ntfy.sh"),
        ("workflows://prod-1.uk.logic.azure.com:443/abc123/sig456", "prod-1.uk.logic.azure.com"),
    ],
)
def test_a_vendors_address_is_kept_without_showing_its_token(admin, address, host):
    channel, _ = add_channel(actor=admin, kind="apprise", address=address)

    assert channel.name == channel.destination == host


@pytest.mark.parametrize(
    "address",
    [
        "syslog://",
        "mailto://user:pass@mail.example",
        "jsons://unlisted.example/hook",
        "ntfys://ntfy.sh@unlisted.example/ops",
        "workflows://unlisted.example/a.logic.azure.com/b",
        "slack://A/B/C?template=notes.json",
        "slack://A/B/C?to=ops;template=notes.json",
        "json://127.0.0.1/?redirect=yes",
        "slack://A/B/C json://unlisted.example",
    ],
)
def test_apprise_gets_no_address_that_could_reach_elsewhere(address):
    with pytest.raises(Invalid):
        service_at(address)
