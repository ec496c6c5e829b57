"""The instance in a fixture, as its users reach it, whichever release is serving it."""

import csv
import io
import json
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx2

from tests.support.scripted_model import call, say
from tests.support.server import PASSWORD

FOLDER = Path(__file__).parent
ROLES = {"olive": "OWNER", "mia": "MANAGER", "max": "MANAGER", "sam": "MEMBER", "vic": "VIEWER"}


def email_of(name):
    return f"{name}@acme.example"


def put_clock_back(server, *, to, python=sys.executable):
    server.program = [python, str(FOLDER / "back_then.py")]
    server.environment["SECONDS_BEHIND"] = str(time.time() - to)


def agent(request):
    """The model. It calls the tool that its message names, and then repeats the result."""
    if request.tool_results:
        return say(f"Heard: {request.tool_results[-1]}")
    skill = {"path": "skills/B101.md", "str_replace_old": "brief", "str_replace_new": "kind"}
    widening = {"path": "workflows/fix.md", "str_replace_old": "name: FIX"}
    return {
        "ask": call("ask_human", question="Which warehouse?"),
        "refund": call("refund", order="A-17"),
        "escalate": call("escalate", title="Is this a gift?"),
        "learn": call("update_schema_file", **skill),
        "propose": call(
            "update_schema_file", **widening, str_replace_new="name: FIX\nmax-turns: 3"
        ),
    }.get(request.said_by("user")[-1], say("Hello."))


class Instance(ExitStack):
    """`secrets` has a token for each name in `ROLES`, a "key" and an "approving key"."""

    def __init__(self, server, secrets):
        super().__init__()
        self.server, self.secrets = server, secrets
        self.http = self.enter_context(
            httpx2.Client(base_url=server.url, timeout=60, trust_env=False)
        )
        self.browser = self.enter_context(
            httpx2.Client(base_url=server.url, timeout=60, trust_env=False)
        )

    def attempt(self, who, request, /, headers=None, **body):
        method, path = request.split()
        headers = {"Authorization": f"Bearer {self.secrets[who]}"} | (headers or {})
        return self.http.request(method, path, headers=headers, json=body or None)

    def send(self, who, request, /, **body):
        response = self.attempt(who, request, **body)
        assert response.is_success, f"{request}: {response.text}"
        return response.json()

    def sign_in(self, who="olive"):
        self.browser.get("/console/account/login/")
        return self.submit("account/login/", login=email_of(who), password=PASSWORD)

    def submit(self, path, **fields):
        fields["csrfmiddlewaretoken"] = self.browser.cookies["csrftoken"]
        response = self.browser.post(f"/console/{path}", data=fields)
        assert response.status_code < 400, f"{path}: {response.status_code}"
        return response

    def page(self, path):
        return self.browser.get(f"/console/{path}").raise_for_status().text

    def answer(self, question):
        """To a question such as "mia /api/v1/inbox", or "console audit/export/"."""
        who, path = question.split()
        if who != "console":
            response = self.attempt(who, f"GET {path}")
            return response.json() if response.is_success else {"failed": response.status_code}
        rows = list(csv.DictReader(io.StringIO(self.page(path).removeprefix("\ufeff"))))
        # The two databases keep the keys of an event's detail in different orders.
        return [row | {"detail": json.loads(row.get("detail") or "{}")} for row in rows]
