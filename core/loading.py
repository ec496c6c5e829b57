"""Reaching heavy libraries on first use, so that processes start quickly and idle small."""

import asyncio
from typing import Any

from django.utils.module_loading import import_string

_loaded: dict[str, Any] = {}


async def load(dotted_path: str) -> Any:
    """Import on a thread: some imports take seconds, and the event loop has requests to serve."""
    if dotted_path not in _loaded:
        _loaded[dotted_path] = await asyncio.to_thread(import_string, dotted_path)
    return _loaded[dotted_path]
