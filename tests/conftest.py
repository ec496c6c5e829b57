import functools
import gc
import itertools
import time
from pathlib import Path

import pytest
from django.db import connection
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from rest_framework.test import APIClient

from accounts.actor import Actor
from accounts.operations.members import add_member
from accounts.operations.organisations import ensure_brain, ensure_organisation
from accounts.operations.tokens import issue_key, issue_token
from config import event_log
from tests.support import work as background
from tests.support.brain_files import STARTER
from tests.support.browser import chromium, visit  # noqa: F401
from tests.support.databases import copy_migrated_sqlite
from tests.support.loopback import OutsideService
from tests.support.postgres import throwaway_postgres
from tests.support.prerequisites import missing
from tests.support.scripted_model import ScriptedModel
from tests.support.server import PASSWORD, Server
from tests.support.tenants import deploy_files

pytest_plugins = ["tests.support.asking"]

DAY_SECONDS = 24 * 60 * 60


def pytest_configure():
    # A seed alone does not fix the examples: Hypothesis mixes in constants from whichever of our
    # modules are loaded, and that depends on which tests this process has already run.
    providers.is_local_module_file = lambda path: False
    settings.register_profile("steady", suppress_health_check=[HealthCheck.too_slow])
    settings.load_profile("steady")


def pytest_collection_finish():
    """What importing made lives for good, and each walk of it would be a long pause in a test."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _within_one_day():
    """A test and the product each work out today's date, so no test begins just before midnight."""
    while (left := -time.time() % DAY_SECONDS) < 20:
        time.sleep(left + 0.01)


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb):
    """On SQLite the tests start from a copy of the database that the servers start from."""
    if connection.vendor == "sqlite":
        copy_migrated_sqlite(Path(connection.settings_dict["TEST"]["NAME"]))
    return django_db_keepdb or connection.vendor == "sqlite"


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """The thread that listens for wake-ups stays connected, which would keep the database alive."""
    yield
    if connection.vendor == "postgresql":
        with django_db_blocker.unblock(), connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )


@pytest.fixture(scope="session", autouse=True)
def _flushable_event_log():
    """After a transactional test Django empties every table, which the event log would refuse."""
    flush = type(connection.ops).execute_sql_flush

    def flush_unsealed(operations, statements):
        with event_log.unsealed():
            flush(operations, statements)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(connection.ops), "execute_sql_flush", flush_unsealed)
        yield


@pytest.fixture
def organisation(db):
    return ensure_organisation(slug="acme", name="Acme")


@pytest.fixture
def member(organisation):
    """Makes a member with a role."""
    numbers = itertools.count(1)

    def make(role="MANAGER", email=None, *, of=organisation, name=""):
        email = email or f"{role.lower()}{next(numbers)}@{of.slug}.example"
        return add_member(
            actor=Actor.system(of), email=email, role=role, name=name, password=PASSWORD
        )

    return make


@pytest.fixture
def owner(member):
    return member("OWNER", "owner@acme.example")


@pytest.fixture
def brain(organisation, owner):
    return ensure_brain(actor=Actor.system(organisation), slug="support")


@pytest.fixture
def other_brain(db):
    """A brain of another organisation."""
    return ensure_brain(actor=Actor.system(ensure_organisation(slug="rival")), slug="support")


@pytest.fixture
def deploy(brain):
    """deploy({path: text}, variables, **manifest keys)"""
    return functools.partial(deploy_files, brain)


def _presenting(secret):
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    return client


@pytest.fixture
def api_of(db):
    """Makes an API client with a new key to a brain."""
    return lambda brain, **options: _presenting(
        issue_key(actor=Actor.system(brain), brain=brain, **options)
    )


@pytest.fixture
def api(api_of, brain):
    return api_of(brain)


@pytest.fixture
def approving_api(api_of, brain):
    return api_of(brain, can_approve=True)


@pytest.fixture
def api_as(db):
    """Makes an API client with a member's personal token."""
    return lambda member: _presenting(issue_token(actor=Actor.of_member(member), user=member.user))


@pytest.fixture(scope="session")
def starter_brain():
    if not STARTER.is_dir():
        missing(f"The starter brain is not at {STARTER}. CONTRIBUTING.md says where it is from.")


@pytest.fixture
def work(db):
    return background.work


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def service():
    with OutsideService() as outside:
        yield outside


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real server for the whole run. Tests keep apart by each taking a `server.tenant()`."""
    with Server(tmp_path_factory.mktemp("server")) as shared:
        yield shared.start()


@pytest.fixture
def own_server(tmp_path):
    """A server that is not yet started, for tests that stop it or need other settings."""
    with Server(tmp_path) as own:
        yield own


@pytest.fixture
def own_postgres():
    with throwaway_postgres() as postgres:
        yield postgres
