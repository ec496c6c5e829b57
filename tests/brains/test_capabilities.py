"""Whatever an agent splices into a file, it gets a clear refusal, a review, or only prose."""

from hypothesis import given, settings
from hypothesis import strategies as st

from brains.capabilities import capability_changes
from brains.edits import replace_in_file
from core.errors import SignalboxError
from engine.releases.publishing import checked
from tests.support.brain_files import SMALL

PIECES = [
    *("\n", "\n---\n", "\u2028", " ", "  ", "- ", "#", '"', "'", ": ", "[", "]", "{", "}", ","),
    *(">\n ", "|\n ", "&a ", "*a", "<<: ", "? ", "!!null ", "~", "x", "9", "refund"),
    *("\nname: ", "\ndescription: ", "\nversion: ", "\ntools: ", "\nskills: ", "\napprovers: "),
    *("\ncategories: ", "\nparameters: ", "\nscope: ", "\ntrigger: inbox:*"),
]
PROSE = {"name", "description", "version", "body"}


def powers(brain):
    worded = (brain.workflows, brain.skills, brain.blueprints, brain.blueprint_entries)
    settings = [{key: spec.model_dump(exclude=PROSE) for key, spec in w.items()} for w in worded]
    return brain.manifest, brain.tools, brain.connectors, settings


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    path=st.sampled_from(sorted(SMALL)),
    start=st.integers(0, 200),
    length=st.integers(0, 20),
    pieces=st.lists(st.sampled_from(PIECES), max_size=4),
)
def test_an_edit_that_needs_no_review_leaves_the_brains_powers_as_they_were(
    path, start, length, pieces
):
    before, old = checked(SMALL).definition, SMALL[path]
    start %= len(old)
    new = old[:start] + "".join(pieces) + old[start + length :]
    try:
        edit = replace_in_file(before, path=path, old=old, new=new)
        after = checked(SMALL | {path: edit.text}).definition
    except SignalboxError:
        return
    assert capability_changes(before, after) or powers(after) == powers(before)
