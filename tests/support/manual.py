import re

from tests.support.server import ROOT


def examples(page, language):
    """The code blocks in one language on a page of the manual."""
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
