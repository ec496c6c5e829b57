"""A workflow's code as one part of a path. An outside agent's may hold any character."""

from urllib.parse import unquote


class CodeConverter:
    regex = "[^/]+"

    def to_python(self, value: str) -> str:
        return unquote(value)

    def to_url(self, value: str) -> str:
        # Servers and browsers resolve slashes and dots even when they are escaped once.
        escaped = value.replace("%", "%25").replace("/", "%2F")
        return escaped if escaped.strip(".") else escaped.replace(".", "%2E")
