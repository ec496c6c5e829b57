"""Which server to call and with which token: arguments, then the environment, then the login."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_config_path

from signalbox.errors import SignalboxError

DEFAULT_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Credentials:
    url: str
    token: str = field(repr=False)
    organisation: str | None = None


def find_credentials(url: str | None = None, token: str | None = None) -> Credentials:
    url = url or os.environ.get("SIGNALBOX_URL")
    token = token or os.environ.get("SIGNALBOX_TOKEN")
    if url and token:
        return Credentials(_checked_url(url), _checked_token(token))
    login = _saved_login()
    url = _checked_url(url or (login.url if login else DEFAULT_URL))
    if token:
        return Credentials(url, _checked_token(token))
    # A saved token goes only to the server that it was saved for.
    if login and login.url == url:
        return login
    raise SignalboxError(f"No token for {url}. Set SIGNALBOX_TOKEN, or run `signalbox login`.")


def login_path() -> Path:
    return user_config_path("signalbox") / "login.json"


def save_login(credentials: Credentials) -> None:
    path = login_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is private from its first byte, whatever the umask or the old file's mode.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        json.dump(asdict(credentials), draft)
    Path(draft.name).replace(path)


def _saved_login() -> Credentials | None:
    try:
        return Credentials(**json.loads(login_path().read_text()))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError) as error:
        raise SignalboxError(f"Can't read {login_path()}. Run `signalbox login` again.") from error


def _checked_url(url: str) -> str:
    try:
        address = urlsplit(url.strip())
        usable = address.scheme in {"http", "https"} and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SignalboxError(f"{url!r} is not a server address such as {DEFAULT_URL}.")
    return address.geturl().rstrip("/")


def _checked_token(token: str) -> str:
    # Left to the HTTP library, this would be an error that quotes the token.
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise SignalboxError("The token has characters that no token has. Copy it again.")
    return token
