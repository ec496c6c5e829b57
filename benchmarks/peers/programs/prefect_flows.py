"""Flows that note when their lines run. Usage: prefect_flows.py MARKS_DIRECTORY"""

import sys
import time
from pathlib import Path

from prefect import flow
from prefect.flow_runs import pause_flow_run
from prefect.input import RunInput
from prefect.runtime import flow_run


class Decision(RunInput):
    approved: bool
    comment: str = ""


def mark(marks: str, label: str) -> None:
    now = time.time()
    draft = Path(marks) / f"{flow_run.id}.draft"
    draft.write_text(repr(now))
    draft.replace(draft.with_suffix(f".{label}"))


@flow(name="approval")
def approval(marks: str) -> None:
    mark(marks, "started")
    pause_flow_run(wait_for_input=Decision, poll_interval=0.1)
    mark(marks, "resumed")


if __name__ == "__main__":
    approval.serve(name="served", parameters={"marks": sys.argv[1]})
