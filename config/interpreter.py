"""Python's own settings, for a process that serves, works or runs a command."""

import gc
import sys

# Few of a request's objects outlast it, so collecting in the middle of one finds nothing.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
# A request waits this long after each query while another thread computes. Python's is 5 ms.
_TURN_SECONDS = 0.001


def tune_collector() -> None:
    # What start-up made lives for good: the collector need not walk it, nor a fork copy it.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def tune_interpreter() -> None:
    tune_collector()
    sys.setswitchinterval(_TURN_SECONDS)
