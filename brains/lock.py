"""`signalbox.lock`: which text of each file a folder was pulled with."""

import hashlib
import json
from collections.abc import Mapping

from brains.documents import normalise
from brains.problems import BrokenFile

LOCK_PATH = "signalbox.lock"


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def write_lock(texts: Mapping[str, str]) -> str:
    digests = {path: digest_of(text) for path, text in texts.items()}
    return json.dumps(digests, indent=2, sort_keys=True, ensure_ascii=False) + "\n"


def read_lock(files: Mapping[str, str]) -> dict[str, object]:
    """A damaged lock vouches for nothing, which can only make a deploy more careful."""
    try:
        digests = json.loads(normalise(files.get(LOCK_PATH, "{}")))
    except (BrokenFile, ValueError, RecursionError):
        return {}
    return digests if isinstance(digests, dict) else {}
