"""Advancing a run: from wherever its stored steps end, until it finishes, parks or is stopped."""

from engine.runner.job import JOBS, SWEEPS

__all__ = ["JOBS", "SWEEPS"]
