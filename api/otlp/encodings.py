"""OTLP's two encodings of one set of messages, each optionally compressed."""

import base64
import gzip
import io
import json
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message

from api.otlp import PROTOBUF
from api.otlp.memory import Allowance
from api.otlp.wire import has_more_fields
from core.errors import Invalid, TooLarge
from core.json_limits import has_more_values
from core.limits import (
    BODY_VALUES,
    EXPORT_VALUES,
    INFLATED_BYTES,
    MEBIBYTE,
    ORDINARY_EXPORT_BYTES,
    ORDINARY_EXPORT_VALUES,
)
from core.text import storable

ID_FIELDS = ("traceId", "spanId", "parentSpanId")
UNREADABLE_ID = base64.b64encode(b"?").decode()


def inflate(body: bytes, compression: str, allowance: Allowance) -> bytes:
    if compression not in ("gzip", "deflate"):
        return body
    unpack = _gunzip if compression == "gzip" else _unzlib
    try:
        inflated = unpack(body, ORDINARY_EXPORT_BYTES + 1)
        if len(inflated) > ORDINARY_EXPORT_BYTES:
            allowance.enlarge()
            inflated = unpack(body, INFLATED_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Invalid(f"The body is not whole {compression} data: {error}") from error
    if len(inflated) > INFLATED_BYTES:
        raise TooLarge(
            f"The body inflates to more than {INFLATED_BYTES // MEBIBYTE} MiB. Send fewer spans."
        )
    return inflated


def decode(body: bytes, content_type: str, allowance: Allowance, *, into: Message) -> None:
    try:
        if content_type == PROTOBUF:
            _make_room(partial(has_more_fields, body, cast(Descriptor, into.DESCRIPTOR)), allowance)
            into.ParseFromString(body)
        else:
            _make_room(partial(has_more_values, body), allowance)
            text = body.decode("utf-8-sig", "surrogatepass")
            fields = json.loads(text or "{}", object_hook=_as_protobuf_json)
            if not isinstance(fields, dict):
                raise ValueError("expected a JSON object")
            json_format.ParseDict(fields, into, ignore_unknown_fields=True)
    except (
        DecodeError,
        json_format.ParseError,
        ValueError,
        TypeError,
        OverflowError,
        RecursionError,
    ) as error:
        name = into.DESCRIPTOR.name
        raise Invalid(f"The body is not an OTLP {name}: {str(error)[:300]}") from error


def encode(reply: Message, content_type: str) -> bytes:
    if content_type == PROTOBUF:
        return reply.SerializeToString()
    return json_format.MessageToJson(reply, indent=None).encode()


def _gunzip(body: bytes, most: int) -> bytes:
    with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
        return stream.read(most)


def _unzlib(body: bytes, most: int) -> bytes:
    """OTLP asks only for gzip, but its exporters offer this too."""
    stream = zlib.decompressobj()
    inflated = stream.decompress(body, most)
    if len(inflated) < most and (not stream.eof or stream.unused_data):
        raise EOFError("it does not end where the body does")
    return inflated


def _make_room(has_more: Callable[..., bool], allowance: Allowance) -> None:
    if not allowance.is_large and has_more(than=ORDINARY_EXPORT_VALUES):
        allowance.enlarge()
    if allowance.is_large and has_more(than=EXPORT_VALUES):
        raise TooLarge(f"An export may hold at most {EXPORT_VALUES:,} values. Send fewer spans.")


def _as_protobuf_json(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex where protobuf's own JSON has base64."""
    for key, value in fields.items():
        if isinstance(value, list):
            _refuse_long_list(value)
        if not isinstance(value, str):
            continue
        if key in ID_FIELDS:
            fields[key] = _hex_as_base64(value)
        elif not value.isascii():
            # JavaScript exporters cut long text in the middle of a surrogate pair.
            fields[key] = storable(value)
    return fields


def _refuse_long_list(values: list[Any]) -> None:
    # Turning JSON into messages is slow, so the count of spans can't wait until afterwards.
    if len(values) > BODY_VALUES:
        raise TooLarge(f"A list in an export may hold at most {BODY_VALUES:,} values.")


def _hex_as_base64(digits: str) -> str:
    try:
        return base64.b64encode(bytes.fromhex(digits)).decode()
    except ValueError:
        return UNREADABLE_ID  # its length is wrong, so its span alone is rejected
