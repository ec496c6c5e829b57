"""`signalbox-server` with its clock put back, so that the deadlines in a fixture never pass.

Any release's Python can run this file.
"""

import os
from datetime import UTC, datetime, timedelta
from importlib import import_module

from django.utils import timezone

if __name__ == "__main__":
    behind = timedelta(seconds=float(os.environ["SECONDS_BEHIND"]))
    timezone.now = lambda: datetime.now(UTC) - behind
    import_module("config.cli").main()
