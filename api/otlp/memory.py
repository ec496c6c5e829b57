"""Bounding the memory that exports take. Decoded, one near the limits needs hundreds of MiB."""

import ctypes
import threading

from core.errors import Busy
from core.limits import ORDINARY_EXPORT_BYTES

_large_export = threading.Lock()
# glibc keeps what a thread frees for that thread, so each would come to hold an export's worth.
_give_back_memory = getattr(ctypes.CDLL(None), "malloc_trim", lambda _padding: 0)


class Allowance:
    """What one export may grow to: the ordinary size, or the limits if it has the one turn."""

    def __init__(self) -> None:
        self.is_large = False

    def cover(self, size: int) -> None:
        if size > ORDINARY_EXPORT_BYTES:
            self.enlarge()

    def enlarge(self) -> None:
        # Waiting for the turn would hold one of the few threads that answer everyone else.
        self.is_large = self.is_large or _large_export.acquire(blocking=False)
        if not self.is_large:
            raise Busy("Another large export is being read. Nothing was stored. Try again shortly.")

    def close(self) -> None:
        if self.is_large:
            _give_back_memory(0)
            _large_export.release()
