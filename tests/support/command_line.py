"""An operator at the `signalbox` command, with agents at work in the background."""

import json
import threading
import uuid
from concurrent.futures import Future

from click.testing import CliRunner

from signalbox.cli import main
from tests.support.server import eventually


def command(*arguments, url=None, token=None, input=None, program=main):
    environment = {"SIGNALBOX_URL": url, "SIGNALBOX_TOKEN": token}
    words = [str(each) for each in arguments]
    return CliRunner().invoke(program, words, env=environment, input=input, catch_exceptions=False)


def in_background(function, *args, **kwargs):
    """A future on a daemon thread, so that an agent left waiting can't hang a failed test."""
    future = Future()

    def run():
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class Operator:
    def __init__(self, tenant, program=main):
        self.tenant, self.program = tenant, program
        self.agent = tenant.http()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.agent.close()

    def attempt(self, *arguments, who="owner", input=None):
        token = self.tenant.tokens[who]
        return command(
            *arguments, url=self.tenant.url, token=token, input=input, program=self.program
        )

    def run(self, *arguments, **options):
        result = self.attempt(*arguments, **options)
        assert result.exit_code == 0, result.output
        return result.stdout

    def refused(self, *arguments, **options):
        result = self.attempt(*arguments, **options)
        assert result.exit_code != 0, result.output
        return result.stderr

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options))

    def post(self, path, **body):
        """As an agent."""
        response = self.agent.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def ask(self, collection="waitpoints", **request):
        return self.post(f"/{collection}", **{"key": uuid.uuid4().hex, "title": "May I?"} | request)

    def items(self, kind, count=1, *, unless=None):
        """The open items of a kind, in detail, once there are enough. `unless` is their agent."""

        def enough():
            assert not (unless and unless.done()), f"It did not wait: {unless.result()}"
            rows = self.json("inbox", "list", "--state", "active", "--kind", kind)
            return rows if len(rows) >= count else None

        return [self.json("inbox", "get", row["id"]) for row in eventually(enough)]

    def card(self, agent=None):
        [item] = self.items("waitpoint", unless=agent)
        return item

    def outcome_of(self, card):
        return self.json("inbox", "get", card["id"])["payload"]["outcome"]

    def approve(self, card, arguments=None, **options):
        edit = ["--arguments", json.dumps(arguments)] if arguments else []
        return self.run("waitpoint", "approve", card["source_id"], "--yes", *edit, **options)

    def reject(self, card, reason):
        return self.run("waitpoint", "reject", card["source_id"], "--reason", reason)
