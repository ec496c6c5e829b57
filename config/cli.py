"""The `signalbox-server` entry point."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Not a default: another project's settings may be named in this shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    execute_from_command_line(sys.argv)
