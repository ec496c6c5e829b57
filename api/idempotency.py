"""Idempotency-Key: a repeated call gets the first one's answer, and does nothing."""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from accounts.models import Brain
from api.encoding import as_json
from api.models import AnsweredCall
from core import limits
from core.errors import Conflict
from core.text import checked_text
from core.transactions import atomically

HEADER = "Idempotency-Key"
KEPT_FOR = timedelta(days=30)
IDEMPOTENCY_KEY = OpenApiParameter(
    HEADER,
    location=OpenApiParameter.HEADER,
    description=f"A repeat within {KEPT_FOR.days} days gets the first answer and does nothing.",
)
takes_idempotency_key = extend_schema(parameters=[IDEMPOTENCY_KEY])


def once(request: Request, brain: Brain, perform: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
    if not key:
        return perform()
    checked_text(key, field=HEADER, limit=limits.CODE_CHARACTERS)
    call = json.dumps([request.path, request.data], sort_keys=True)
    return _once(brain, key, hashlib.sha256(call.encode()).hexdigest(), perform)


@atomically
def _once(
    brain: Brain, key: str, fingerprint: str, perform: Callable[[], dict[str, Any]]
) -> dict[str, Any]:
    # A concurrent repeat waits here for the first call's commit, then finds its answer.
    call, is_first = AnsweredCall.objects.get_or_create(
        brain=brain, key=key, defaults={"fingerprint": fingerprint}
    )
    if is_first:
        call.change(answer=as_json(perform()).decode())
        AnsweredCall.objects.filter(brain=brain, created_at__lt=call.created_at - KEPT_FOR).delete()
    elif call.fingerprint != fingerprint:
        raise Conflict(f"This {HEADER} was already used for a different request.")
    answer: dict[str, Any] = json.loads(call.answer)
    return answer
