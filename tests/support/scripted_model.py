"""A model provider on loopback that says what a test tells it to.

It speaks Anthropic's Messages and OpenAI's Responses and Chat Completions, streamed or whole,
and refuses what those providers would refuse.

    with ScriptedModel() as model:
        model.script(call("get_skill", code="ENG101"), fail(429), say("Done."))
        model.script(grade, when="You are evaluating")  # a function from Request to Reply
        ...deploy a brain with `model.variables`, and run it...
        assert "ENG101" in model.requests[-1].tool_results[0]

A script is played in order. A function in it stays for all later requests; it can read
`request.turn` to tell where a conversation has got to, so one function serves many runs.
"""

import itertools
import json
import selectors
import threading
from dataclasses import dataclass, field, replace

from tests.support.loopback import LoopbackServer
from tests.support.model_protocols import AnthropicMessages, ChatCompletions, Responses
from tests.support.model_rules import RULES, Rejection

API_KEY = "scripted-model-key"
_call_numbers = itertools.count(1)
_PROTOCOLS = {"messages": AnthropicMessages, "responses": Responses, "completions": ChatCompletions}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict | str  # A string is sent as it is, so it can be broken JSON.
    id: str | None = None


@dataclass(frozen=True)
class Reply:
    text: str = ""
    thinking: str = ""
    calls: tuple[Call, ...] = ()
    status: int = 200
    retry_after_ms: int = 1
    input_tokens: int = 100
    output_tokens: int = 20
    out_of_tokens: bool = False  # Stops at the request's output limit.
    stop: str = ""  # Any other reason to stop, in the protocol's own word.
    refusal: str = ""  # The provider refuses to go on, with this explanation.
    dropped: bool = False  # The connection closes before the reply is whole.
    delay: float = 0
    until: threading.Event | None = None  # The reply's end is held back until this is set.

    def __add__(self, other):
        """`say("Looking.") + call("a") + call("b")` is one reply with two calls."""
        return replace(self, text=self.text + other.text, calls=self.calls + other.calls)

    def but(self, **changes):
        return replace(self, **changes)


def say(text, **options):
    return Reply(text=text, **options)


def call(tool, /, **arguments):
    return Reply(calls=(Call(tool, arguments),))


def fail(status, message="The provider had a problem.", **options):
    return Reply(text=message, status=status, **options)


def turns(*replies):
    """A function that plays these replies to every conversation, each from its start."""
    return lambda request: replies[min(request.turn, len(replies) - 1)]


@dataclass
class Request:
    """What the model was asked, in the same terms for every protocol."""

    protocol: str
    body: dict = field(repr=False)
    headers: dict = field(repr=False)
    messages: list[tuple[str, str]]  # (role, text), with roles system, user, assistant and tool
    tools: dict[str, dict]  # name: {"description", "parameters"}

    def said_by(self, role):
        return [text for speaker, text in self.messages if speaker == role]

    @property
    def text(self):
        return "\n".join(text for _, text in self.messages)

    @property
    def system(self):
        return "\n".join(self.said_by("system"))

    @property
    def tool_results(self):
        return self.said_by("tool")

    @property
    def turn(self):
        """How many times the model has already spoken in this conversation."""
        return len(self.said_by("assistant"))


class ScriptedModel(LoopbackServer):
    def __init__(self, *replies):
        super().__init__()
        self._scripts = {"": list(replies)}
        self.rejections = []  # Why each request that broke a rule was refused. It is not recorded.
        self._playing = threading.Lock()
        self.hung_up = threading.Event()  # A caller left while its reply was held back.

    @property
    def variables(self):
        """For a brain's `.env`, or a server's environment."""
        return {
            "ANTHROPIC_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_API_KEY": API_KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def script(self, *replies, when=""):
        """Set the replies to requests whose text contains `when`. The longest match wins."""
        self._scripts[when] = list(replies)

    def answer(self, received, connection):
        resource, body = received.path.rpartition("/")[2], received.json
        protocol = _PROTOCOLS[resource]
        try:
            RULES[resource](body)
        except Rejection as rejection:
            self.rejections.append(str(rejection))
            connection.respond(
                rejection.status, protocol.error(fail(rejection.status, str(rejection)))
            )
            return
        request = Request(protocol.name, body, received.headers, *protocol.read(body))
        self.record(request)
        reply = self._reply_to(request)
        threading.Event().wait(reply.delay)
        if reply.status != 200:
            headers = {"Retry-After-Ms": reply.retry_after_ms}
            connection.respond(reply.status, protocol.error(reply), headers)
        elif body.get("stream"):
            self._stream(connection, reply, *protocol.events(reply, body))
        else:
            self._send_whole(connection, reply, protocol.whole(reply, body))

    def _reply_to(self, request):
        with self._playing:
            when = max((text for text in self._scripts if text in request.text), key=len)
            script = self._scripts[when]
            if not script:
                return fail(400, "The test's script has no reply left for this request.")
            reply = script[0] if callable(script[0]) else script.pop(0)
        reply = reply(request) if callable(reply) else reply
        reply = say(reply) if isinstance(reply, str) else reply
        calls = (replace(each, id=each.id or f"call_{next(_call_numbers)}") for each in reply.calls)
        return reply.but(calls=tuple(calls))

    def _hold(self, connection, until):
        while until and not until.wait(0.2):
            with selectors.DefaultSelector() as caller:
                caller.register(connection.connection, selectors.EVENT_READ)
                if caller.select(0):  # It has nothing more to send, so this is its goodbye.
                    self.hung_up.set()
                    raise ConnectionAbortedError

    def _stream(self, connection, reply, content, ending):
        connection.begin(200, {"Content-Type": "text/event-stream"})
        for event in content:
            connection.wfile.write(event.encode())
        self._hold(connection, reply.until)
        if not reply.dropped:
            connection.wfile.write("".join(ending).encode())

    def _send_whole(self, connection, reply, document):
        self._hold(connection, reply.until)
        body = json.dumps(document).encode()
        connection.begin(200, {"Content-Type": "application/json", "Content-Length": len(body)})
        connection.wfile.write(body[: len(body) // 2] if reply.dropped else body)
