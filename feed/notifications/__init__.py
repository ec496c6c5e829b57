"""Telling people outside Signalbox: what a notification says, and how each kind is sent."""
