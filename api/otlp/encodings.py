"""OTLP's two encodings of one set of messages, each optionally compressed."""

import base64
import gzip
import io
import json
import zlib
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from api.otlp import PROTOBUF
from core.errors import Invalid, TooLarge
from core.limits import INFLATED_BYTES, MEBIBYTE
from core.text import storable

ID_FIELDS = ("traceId", "spanId", "parentSpanId")
UNREADABLE_ID = base64.b64encode(b"?").decode()


def inflate(body: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
            inflated = stream.read(INFLATED_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Invalid(f"The body is not whole gzip data: {error}") from error
    if len(inflated) > INFLATED_BYTES:
        raise TooLarge(
            f"The body inflates to more than {INFLATED_BYTES // MEBIBYTE} MiB. Send fewer spans."
        )
    return inflated


def decode(body: bytes, content_type: str, *, into: Message) -> None:
    try:
        if content_type == PROTOBUF:
            into.ParseFromString(body)
        else:
            fields = json.loads(body or b"{}", object_hook=_as_protobuf_json)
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


def _as_protobuf_json(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex where protobuf's own JSON has base64."""
    for key, value in fields.items():
        if not isinstance(value, str):
            continue
        if key in ID_FIELDS:
            fields[key] = _hex_as_base64(value)
        elif not value.isascii():
            # JavaScript exporters cut long text in the middle of a surrogate pair.
            fields[key] = storable(value)
    return fields


def _hex_as_base64(digits: str) -> str:
    try:
        return base64.b64encode(bytes.fromhex(digits)).decode()
    except ValueError:
        return UNREADABLE_ID  # its length is wrong, so its span alone is rejected
