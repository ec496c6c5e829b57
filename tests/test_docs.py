import os
import re
import shutil
import subprocess

import pytest

from tests.support.manual import examples
from tests.support.server import ROOT
from tests.tool_reference import PAGE, tool_reference

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_in_the_manual_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    paths = [page.relative_to(ROOT) for page in ROOT.glob("docs/**/*.md")]

    assert [path for path in paths if f"({path})" not in readme] == []


def test_the_tool_reference_matches_the_registry():
    assert PAGE.read_text() == tool_reference(), "Run `make tool-reference`."


@pytest.mark.skipif(not shutil.which("curl"), reason="the example uses curl")
def test_the_api_example_runs(server):
    tenant = server.tenant()
    environment = os.environ | {"SIGNALBOX_URL": tenant.url, "SIGNALBOX_TOKEN": tenant.key}
    [script] = examples("reference/api.md", "sh")

    ran = subprocess.run(["sh", "-ec", script], env=environment, capture_output=True, text=True)

    assert (ran.returncode, ran.stderr) == (0, "")
    assert '"average":42' in ran.stdout
