import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from accounts.models import Member, Organisation
from accounts.operations.invitations import invite_first_owner
from accounts.operations.organisations import ensure_organisation
from config.data_folder import note_served_address
from config.management.base import ServerCommand
from config.serving import require_free_port, serve_web
from core.threads import start_database_threads
from demo.sample import add_sample_brain
from worker.thread import Worker

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(ServerCommand):
    help = "Run the web server and a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add a sample brain, once")
        parser.add_argument("--no-worker", action="store_true", help="serve the web alone")

    def handle(self, *args: Any, **options: Any) -> None:
        host, port = options["host"], options["port"]
        require_free_port(host, port)
        if not os.environ.get("SIGNALBOX_PUBLIC_URL"):
            _answer_at(host, port)
        note_served_address(settings.DATA_FOLDER, settings.PUBLIC_URL)
        if options["demo"]:
            add_sample_brain(_first_organisation(), settings.ASSETS / "examples" / "support-brain")
        greeting = f"Signalbox is at {settings.PUBLIC_URL}/console/"
        if not Member.objects.exists() and (link := invite_first_owner(_first_organisation())):
            greeting += f"\nSet up the first owner with this one-time link:\n  {link}"
        connection.close()
        start_database_threads()
        worker = Worker()

        def on_listening() -> None:
            self.stdout.write(greeting)
            self.stdout.flush()
            if not options["no_worker"]:
                worker.start()

        try:
            serve_web(host, port, on_listening=on_listening)
        finally:
            worker.stop()


def _answer_at(host: str, port: int) -> None:
    name = "127.0.0.1" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    settings.PUBLIC_URL = f"http://{name}:{port}"
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, name]
    settings.CSRF_TRUSTED_ORIGINS = [settings.PUBLIC_URL]


def _first_organisation() -> Organisation:
    oldest = Organisation.objects.order_by("created_at").first()
    return oldest or ensure_organisation(slug="default", name="My organisation")
