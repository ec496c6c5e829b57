"""Lists carry the start of a long response, so that one huge run can't sink a page."""

from django.db.models.functions import Left

_CHARACTERS = 20_000
RESPONSE_PREVIEW = Left("response", _CHARACTERS + 1)


def previewed(start: str) -> dict[str, object]:
    return {"response": start[:_CHARACTERS] or None, "responseTruncated": len(start) > _CHARACTERS}


def whole(response: str) -> dict[str, object]:
    return {"response": response or None, "responseTruncated": False}
