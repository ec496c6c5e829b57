"""What people install, each in an environment of its own and used away from the checkout."""

import re
import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.support.main_job import client_of, do_the_main_job
from tests.support.server import ROOT, Server

pytestmark = [pytest.mark.package, pytest.mark.timeout(900)]

UV = [sys.executable, "-m", "uv"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The bin folder of a new, empty environment."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "venv", "--without-pip", "environment")
    return tmp_path / "environment" / "bin"


def install(programs, source):
    run(*UV, "pip", "install", "--python", programs / "python", source)


def assert_the_installed_server_works(programs, folder, model):
    with Server(folder, empty=True, PYTHONPATH="") as server:
        server.program = [programs / "signalbox-server"]
        server.start("--demo")
        token, _ = do_the_main_job(server, model)

        with client_of(server, token) as http:
            page = http.get("/", follow_redirects=True).raise_for_status().text
            assets = re.findall(r'"(/static/[^"]+)"', page)
            assert assets
            assert [each for each in assets if not http.get(each).is_success] == []
        signed_in = {"SIGNALBOX_URL": server.url, "SIGNALBOX_TOKEN": token, "HOME": str(folder)}
        assert "FIX" in run(programs / "signalbox", "run", "list", env=signed_in)


def test_the_wheel_does_the_main_job(programs, tmp_path, model):
    run(*UV, "build", "--out-dir", tmp_path, ROOT)  # by way of the source distribution
    (wheel,) = tmp_path.glob("*.whl")
    with ZipFile(wheel) as contents:
        top = {name.partition("/")[0] for name in contents.namelist()}
    assert not top & {"templates", "static", "tests", "examples", "manage.py"}

    install(programs, wheel)

    assert_the_installed_server_works(programs, tmp_path, model)


@pytest.mark.soak
def test_pip_install_from_a_git_url_does_the_main_job(programs, tmp_path, model):
    run(programs / "python", "-m", "ensurepip")

    run(programs / "python", "-m", "pip", "install", f"git+{ROOT.as_uri()}")

    assert_the_installed_server_works(programs, tmp_path, model)


def test_the_client_installs_without_the_server(programs):
    install(programs, ROOT / "client")

    assert "inbox" in run(programs / "signalbox", "--help")
    probe = "from importlib.util import find_spec as f; print(f('django'), f('config'))"
    assert run(programs / "python", "-c", probe).split() == ["None", "None"]
