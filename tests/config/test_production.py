from tests.support.server import Server


def test_the_deployment_checks_are_clean_behind_https(tmp_path):
    with Server(tmp_path, SIGNALBOX_PUBLIC_URL="https://signalbox.example") as server:
        checked = server.command("check", "--deploy", "--fail-level", "WARNING")

    assert checked.returncode == 0, checked.stderr
    assert "no issues" in checked.stdout
