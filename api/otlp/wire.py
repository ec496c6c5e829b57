"""Measuring protobuf before it is parsed. Two bytes of it can make a whole empty span."""

from functools import cache

from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
_DEEPEST = 100  # protobuf's own limit
# A message or a string starts with one of these bytes, whatever its field's number.
_DELIMITED_TAGS = bytes(range(_DELIMITED, 256, 8))


def has_more_fields(body: bytes, message: Descriptor, *, than: int) -> bool:
    """Only messages and strings take memory, so a body that can't hold so many is not walked."""
    if len(body) // 2 <= than or len(body) - len(body.translate(None, _DELIMITED_TAGS)) <= than:
        return False
    try:
        return _walk(body, message, than)
    except IndexError:
        raise DecodeError("it ends in the middle of a field") from None


def _walk(body: bytes, message: Descriptor, most: int) -> bool:
    position, end, children = 0, len(body), _children_of(message)
    outer: list[tuple[int, dict[int, Descriptor]]] = []
    for _ in range(most + 1):
        while position >= end:
            if not outer:
                return False
            end, children = outer.pop()
        tag, position = _varint(body, position)
        if tag & 7 == _DELIMITED:
            length, position = _varint(body, position)
            if length and (child := children.get(tag >> 3)):
                if len(outer) > _DEEPEST:
                    raise DecodeError("it is nested too deeply")
                outer.append((end, children))
                end, children = position + length, _children_of(child)
            else:
                position += length
        elif tag & 7 == _VARINT:
            _, position = _varint(body, position)
        elif tag & 7 in _FIXED_BYTES:
            position += _FIXED_BYTES[tag & 7]
        else:
            raise DecodeError("it has a kind of field that OTLP does not use")
    return True


def _varint(body: bytes, position: int) -> tuple[int, int]:
    if (first := body[position]) < 0x80:
        return first, position + 1
    value = 0
    for place in range(10):
        byte = body[position + place]
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, position + place + 1
    raise DecodeError("a number in it never ends")


@cache
def _children_of(message: Descriptor) -> dict[int, Descriptor]:
    return {field.number: field.message_type for field in message.fields if field.message_type}
