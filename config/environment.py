"""Reading settings. A value that can't be meant stops the program with one line that names it."""

import os
import re


def setting(name: str, default: str = "", *, pattern: str = "(?s).*", expected: str = "") -> str:
    """An empty variable counts as unset, as Compose files and shells often leave them."""
    value = os.environ.get(name, "")
    if value and not re.fullmatch(pattern, value, re.IGNORECASE | re.ASCII):
        raise SystemExit(f"{name} must be {expected}.")
    return value or default


def whole_number(name: str, default: int, *, of: str) -> int:
    expected = f"a whole number of {of} from 1 to 99999"
    return int(setting(name, str(default), pattern=r"[1-9]\d{0,4}", expected=expected))


def host_names(name: str, **rule: str) -> list[str]:
    return [host.strip().lower() for host in setting(name, **rule).split(",") if host.strip()]
