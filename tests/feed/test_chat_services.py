"""What each service's own Apprise plugin sends. Its requests are pointed at loopback."""

from uuid import uuid4

import pytest
import requests
from markdown_it import MarkdownIt

from feed.notifications import chat
from feed.notifications.content import Notification

LINK = "https://signal-box.example/console/feed/0b-17/"
WORDS = "Approval in shop: **a** _b_ `c` ~~d~~ ||e|| \\*f* [g](h)\n# i\n> j"
TEAMS = "workflows://prod-1.uk.logic.azure.com:443/abc123/sig456"


def texts_of_card(sent):
    return [each["text"] for each in sent["attachments"][0]["content"]["body"] if "text" in each]


@pytest.fixture
def sent_to(service, monkeypatch):
    request = requests.Session.request
    monkeypatch.setattr(chat, "check_host", lambda host: [])
    monkeypatch.setattr(
        requests.Session,
        "request",
        lambda session, method, url, **options: request(session, method, service.url, **options),
    )

    def send(address):
        chat.send(address, Notification(uuid4(), WORDS, [(WORDS, LINK)], {}))
        return service.requests[-1].json

    return send


@pytest.mark.parametrize(
    ("address", "texts_of"),
    [
        (f"discord://{'1' * 18}/{'a' * 64}", lambda sent: [sent["content"]]),
        (f"mmost://127.0.0.1/{'a' * 26}", lambda sent: [sent["text"]]),
        (f"webex://{'a' * 80}", lambda sent: [sent["markdown"]]),
        (TEAMS, texts_of_card),
    ],
    ids=["discord", "mattermost", "webex", "teams"],
)
def test_where_markdown_is_shown_the_words_stay_text_and_the_link_stays_whole(
    sent_to, address, texts_of
):
    source = "\n".join(texts_of(sent_to(address)))

    assert source.splitlines()[-1] == LINK
    assert "||" not in source
    blocks = MarkdownIt().enable("strikethrough").parse(source)
    pieces = [piece for block in blocks for piece in block.children or ()]
    assert {piece.type for piece in pieces} <= {"text", "softbreak"}
    shown = "".join(piece.content for piece in pieces).replace("\N{ZERO WIDTH SPACE}", "")
    assert shown.count(WORDS.replace("\n", " ")) == 2


def test_slack_is_told_that_it_is_plain_text(sent_to):
    sent = sent_to("slack://xoxb-1234-1234-abc124/#ops")

    assert sent["mrkdwn"] is False
    assert sent["attachments"][0]["text"].endswith(f"\n{LINK}")
