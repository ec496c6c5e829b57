"""Arguments pass from an agent to a person and back value for value, or are refused."""

import hashlib
import json
import math
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

from django.utils.module_loading import import_string

from core.errors import Invalid, TooLarge
from core.json_limits import check_json_body
from core.limits import ARGUMENT_CHARACTERS, JSON_DEPTH
from core.text import reveal


def parse_exactly(text: str | bytes, *, field: str = "arguments") -> Any:
    """Read JSON, refusing what two readers could understand differently."""
    encoded = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    try:
        check_json_body(encoded)
        return json.loads(
            encoded.decode("utf-8-sig", "surrogatepass"),
            object_pairs_hook=_object,
            parse_float=_float,
            parse_constant=_constant,
        )
    except Invalid as refusal:
        raise Invalid(refusal.message, field=field) from None
    except ValueError as error:
        raise Invalid(f"The JSON can't be read: {error}.", field=field) from None


def stored_json(value: Any, *, field: str = "arguments") -> str:
    """The text to store: ASCII, so NUL and unpaired surrogates survive any database."""
    if _depth(value) > JSON_DEPTH:
        raise Invalid(f"Nest at most {JSON_DEPTH} levels deep.", field=field)
    try:
        text = json.dumps(value, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise Invalid("JSON can't carry one of these numbers.", field=field) from None
    if len(text) > ARGUMENT_CHARACTERS:
        raise TooLarge(f"{field} is longer than {ARGUMENT_CHARACTERS:,} characters of JSON.")
    return text


def canonical(value: Any) -> str:
    """Equal for equal values, whatever their key order. Unlike ==, it tells 1 from true."""
    return json.dumps(value, sort_keys=True)


def digest_of(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()


def as_logged(value: Any) -> str:
    """As text, which a database leaves as it is, and in which a search can find any letter."""
    return reveal(json.dumps(value, ensure_ascii=False))


def check_schema(schema: Any) -> None:
    if schema is not None:
        import_string("approvals.schemas.check_schema")(schema)


def check_arguments(arguments: Any, schema: Any) -> None:
    if schema is not None:
        import_string("approvals.schemas.check_arguments")(arguments, schema)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key[:50]!r} appears twice")
        members[key] = value
    return members


def _float(text: str) -> float:
    number = float(text)
    # Some languages print a double with 17 digits rather than the fewest that identify it.
    spellings = (repr(number), f"{number:.17g}")
    try:
        if math.isfinite(number) and Decimal(text) in map(Decimal, spellings):
            return number
    except InvalidOperation:
        pass
    raise ValueError(f"{text[:50]} would be rounded, so send it as a string")


def _constant(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a JSON value")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while depth <= JSON_DEPTH and (nested := [v for v in level if isinstance(v, dict | list)]):
        level = [v for each in nested for v in (each.values() if isinstance(each, dict) else each)]
        depth += 1
    return depth
