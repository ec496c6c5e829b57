"""Hints that something changed, heard by every process once the change has committed.

A hint can be lost, so a listener subscribes first, then reads the database, and reads it again
whenever `next` returns, with or without a message.
"""

from core.wakeups.bus import PAYLOAD_BYTES, Listener, Message, announce, listening

__all__ = ["PAYLOAD_BYTES", "Listener", "Message", "announce", "listening"]
