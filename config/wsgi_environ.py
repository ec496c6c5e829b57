"""Describing an ASGI request in the terms of WSGI (PEP 3333)."""

import sys
from typing import IO, Any

from core.handover import Message

Environ = dict[str, Any]

_UNPREFIXED = ("CONTENT_LENGTH", "CONTENT_TYPE")


def environ_of(scope: Message, body: IO[bytes]) -> Environ:
    root = scope.get("root_path", "")
    host, port = scope.get("server") or ("unknown", 0)
    environ = {
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": root.encode().decode("latin-1"),
        "PATH_INFO": scope["path"].removeprefix(root).encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": (scope.get("client") or [""])[0],
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope.get("scheme", "http"),
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }
    for header, content in scope["headers"]:
        if b"_" in header:
            continue  # it could pass for the one with a hyphen, which a proxy vouches for
        name, value = header.decode("latin-1").upper().replace("-", "_"), content.decode("latin-1")
        name = name if name in _UNPREFIXED else f"HTTP_{name}"
        separator = "; " if name == "HTTP_COOKIE" else ","
        environ[name] = environ[name] + separator + value if name in environ else value
    return environ
