"""The `signalbox` command."""

from signalbox.cli import brains, decisions, inbox, login, runs, tasks
from signalbox.cli.session import Group, shared_options

main = Group(
    "signalbox",
    help="Work through what your agents need from you, from the terminal.",
    params=shared_options(),
    context_settings={"help_option_names": ["-h", "--help"]},
    commands=[
        login.login,
        login.logout,
        login.whoami,
        inbox.inbox,
        decisions.waitpoint,
        decisions.escalation,
        decisions.routine,
        tasks.task,
        runs.run,
        brains.deploy,
        brains.pull,
    ],
)
