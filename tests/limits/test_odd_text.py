"""Small texts that would take a vast amount of work, or that would hide words from a reader."""

import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals.arguments import check_arguments
from brains.documents import read_document
from brains.problems import BrokenFile
from brains.templates import render
from core import limits
from core.diffs import hunks
from core.errors import Invalid, TooLarge
from core.markdown import render_markdown
from traces.spans.values import decoded

_LINES = st.lists(st.sampled_from("abcdef"), max_size=20)


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [x, x]\n"
        + "".join(f"{'a' * n}a: &{'a' * n}a [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 17)),
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 5_000}]",
        f"a: &a [{'~, ' * 5_000}]\nb: [{'*a, ' * 4_000}]",
        "a: &a [*a]",
    ],
    ids=["doubling", "long text", "nulls", "itself"],
)
def test_yaml_counts_a_value_each_time_an_alias_repeats_it(text):
    with pytest.raises(BrokenFile, match="too large or too deeply nested"):
        read_document(text, markdown=False)


def test_a_loop_of_tags_that_print_nothing_is_stopped(monkeypatch):
    monkeypatch.setattr("brains.templates.TEMPLATE_STEPS", 10_000)

    with pytest.raises(TooLarge, match="steps"):
        render("{{#rows}}" + "{{none}}" * 1_000 + "{{/rows}}", {"rows": [1] * 1_000})


@pytest.mark.parametrize(
    ("arguments", "schema"),
    [
        ("a", {"pattern": "((a{100}){100}){100}"}),
        ("a", {"pattern": "(" * 18 + "a" + ")+" * 18}),
        ("a", {"pattern": "(?x)(a{999}) {999}"}),
        ([{"n": n} for n in range(1_001)], {"uniqueItems": True}),
    ],
    ids=["counted", "doubled", "spaced", "unique"],
)
def test_an_edit_is_not_checked_where_checking_could_not_be_stopped(arguments, schema):
    with pytest.raises(Invalid, match="can't be checked"):
        check_arguments(arguments, schema)


def test_an_everyday_pattern_is_still_applied():
    schema = {"pattern": r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(\.\w+){0,500}$"}

    check_arguments("0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f", schema)
    with pytest.raises(Invalid, match="does not match"):
        check_arguments("0a1b2c3d", schema)


def test_a_vast_schema_is_refused_before_it_is_checked(api):
    schema = {"allOf": [True] * (limits.SCHEMA_VALUES + 1)}

    response = api.post("/waitpoints", {"key": "k", "title": "May I?", "schema": schema})

    assert response.status_code == 413
    assert "5,000 values" in response.json()["error"]


def test_an_attribute_with_too_many_values_stays_text():
    crowded = f"[{'[],' * limits.BODY_VALUES}[]]"

    assert decoded(crowded) == crowded


def test_short_rows_under_a_wide_heading_make_no_vast_table():
    text = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250

    assert len(render_markdown(text)) < 2 * len(text)


@pytest.mark.parametrize(
    "text",
    [
        "> " * 120 + "pay twice",
        "| Order |\n| - |\n| 7 | pay twice |",
        "```text pay twice\nOrder 7\n```",
    ],
    ids=["deep quote", "extra cell", "fence line"],
)
def test_markdown_that_would_drop_words_is_shown_as_written(text):
    assert "pay twice" in render_markdown(text)


def test_markdown_that_drops_nothing_is_still_rendered():
    text = "| Café | b |\n|-|-|\n| R&D &copy; | <https://a.example/é> |\n\n```python\nx = 'y'\n```"

    assert "<table>" in render_markdown(text)


@settings(derandomize=True, database=None, deadline=None)
@given(_LINES, _LINES)
def test_a_diff_is_the_standard_one(before, after):
    assert list(hunks(before, after)) == list(difflib.unified_diff(before, after, lineterm=""))[2:]


def test_a_diff_that_runs_out_of_comparisons_still_shows_every_change(monkeypatch):
    monkeypatch.setattr("core.diffs._COMPARISONS", 500)
    before = [str(n) for n in range(100)]
    after = [line if n % 2 else "new" for n, line in enumerate(before)]

    _, *lines = hunks(before, after)

    assert [line[1:] for line in lines if line[0] != "+"] == before
    assert [line[1:] for line in lines if line[0] != "-"] == after
    assert "-99" in lines
