"""What every command shares: its options, its calls to the server and its output."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from http import HTTPStatus
from typing import Any

import click
import yaml

from signalbox.cli.terminal import say, table, visible
from signalbox.credentials import Credentials, find_credentials
from signalbox.errors import Refused, SignalboxError
from signalbox.exchange import Call, Document, given, path_of
from signalbox.transport import Transport

PAGE_CAP = 500


@dataclass
class Session:
    server: str | None = None
    workspace: str | None = None
    format: str = "table"

    @cached_property
    def credentials(self) -> Credentials:
        return find_credentials(self.server)

    @cached_property
    def _transport(self) -> Transport:
        # No retries: a person or a script would rather hear at once that the server is away.
        transport = Transport(self.credentials, patience=0, timeout=60)
        click.get_current_context().call_on_close(transport.close)
        return transport

    def call(self, method: str, *path: str, body: Document | None = None, **query: Any) -> Any:
        query = given(**query, workspace_id=self.workspace or self.credentials.organisation)
        return self._transport.send(Call(method, path_of("api", "v1", *path), body, query))

    def find(self, *path: str) -> Document | None:
        try:
            found: Document = self.call("GET", *path)
        except Refused as refusal:
            if refusal.status != HTTPStatus.NOT_FOUND:
                raise
            return None
        return found

    def organisation(self) -> str:
        """The name of the one that this command acts in."""
        wanted = (self.workspace or self.credentials.organisation or "").lower()
        for each in self.call("GET", "me")["organisations"]:
            if wanted in ("", each["slug"], each["id"]):
                return f"{each['name']} ({each['slug']})"
        raise SignalboxError(f"You belong to no organisation named {wanted}.")

    def rows(self, *path: str, limit: int | None, **filters: Any) -> list[Document]:
        """Up to `limit` rows of a list, or all of them, however many pages that takes."""
        rows: list[Document] = []
        cursor = None
        while True:
            size = PAGE_CAP if limit is None else min(limit - len(rows), PAGE_CAP)
            page = self.call("GET", *path, limit=size, cursor=cursor, **filters)
            rows += page["rows"]
            cursor = page["next_cursor"]
            if not cursor or (limit is not None and len(rows) >= limit):
                return rows

    def show(self, data: Any, *, lines: Iterable[str], quiet: Iterable[object] = ()) -> None:
        # Both dumps are ASCII, which escapes whatever could drive a terminal.
        match self.format:
            case "json":
                click.echo(json.dumps(data, indent=2))
            case "yaml":
                click.echo(yaml.safe_dump(data, sort_keys=False), nl=False)
            case "quiet":
                say(*map(str, quiet))
            case _:
                say(*lines)

    def show_list(
        self,
        rows: list[Document],
        columns: Callable[[Document], Mapping[str, Any]],
        *,
        empty: str,
        key: str = "id",
    ) -> None:
        def lines() -> Iterator[str]:
            yield from table([columns(row) for row in rows]) if rows else [empty]

        self.show(rows, lines=lines(), quiet=(row[key] for row in rows))


pass_session = click.make_pass_decorator(Session, ensure=True)


def list_options(command: Callable[..., None]) -> Callable[..., None]:
    limit = click.option("--limit", type=click.IntRange(min=1), default=50, show_default=True)
    return limit(click.option("--all-pages", is_flag=True, help="Ignore the limit.")(command))


def local_time(timestamp: str | None) -> str | None:
    return timestamp and f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"


def shared_options() -> list[click.Parameter]:
    """Options that may come before or after the command's name."""

    def remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
        session = context.ensure_object(Session)
        if value:
            setattr(session, str(option.name), value)

    def option(*names: str, **settings: Any) -> click.Option:
        return click.Option(names, callback=remember, expose_value=False, **settings)

    formats = click.Choice(["table", "json", "yaml", "quiet"], case_sensitive=False)
    return [
        option("--format", "-f", type=formats, help="How to print.  [default: table]"),
        option("--server", "--url", metavar="URL", help="The server's address."),
        option("--workspace", "--org", metavar="SLUG", help="Your organisation, if several."),
    ]


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += shared_options()

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly when a reader such as `head` has had enough.
        except (SignalboxError, OSError) as error:
            message = "\n  ".join(map(visible, str(error).split("\n")))
            raise click.ClickException(message) from error


class Group(click.Group):
    command_class = Command
    group_class = type
