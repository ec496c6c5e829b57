"""Signalbox's settings with Django's own admin in place of the console, as a baseline."""

from config.settings import *  # noqa: F403
from config.settings import INSTALLED_APPS

INSTALLED_APPS = [app for app in INSTALLED_APPS if not app.startswith("unfold")]
ROOT_URLCONF = "benchmarks.scale.stock_admin"
