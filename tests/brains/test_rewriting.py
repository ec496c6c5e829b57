import pytest

from brains.documents import read_document
from brains.rewriting import replace_once, with_item, with_version
from core.errors import Invalid


@pytest.mark.parametrize(
    ("written", "earlier"),
    [
        ("list:\n  - a.md  # first\n\n# next\nother: 1\n", ["a.md"]),
        ("list:\n- a.md", ["a.md"]),
        ("list: [a.md, b.md] # two\nother: 1\n", ["a.md", "b.md"]),
        ("list: a.md, b.md\n", ["a.md", "b.md"]),
        ("list: []\n", []),
        ("list:\nother: 1\n", []),
        ("list: ~\n", []),
        ("other: >-\n  folded\n  text\n", []),
    ],
)
@pytest.mark.parametrize("item", ["new.md", "new: one, #2.md"])
def test_an_item_joins_a_list_however_that_was_written(written, earlier, item):
    before = f"name: Café 🙂 # kept\n{written}"
    after = with_item(before, ("list",), item)
    expected = read_document(before, markdown=False).data | {"list": [*earlier, item]}
    assert read_document(after, markdown=False).data == expected
    assert after.count("# ") == before.count("# ")


@pytest.mark.parametrize("category", ["name: A", "{name: A}", "{name: A, skills: []}"])
def test_an_item_joins_a_list_inside_a_category(category):
    after = with_item(f"categories:\n  - {category}\n", ("categories", 0, "skills"), "a.md")
    assert read_document(after, markdown=False).data == {
        "categories": [{"name": "A", "skills": ["a.md"]}]
    }


@pytest.mark.parametrize("line", ["version: 1.2 # why\n", 'version: "1"\n', "version:\n", ""])
def test_a_version_is_set_without_touching_the_rest(line):
    before = f"---\nname: Café\n{line}tools:\n  - a\n---\nversion: 1\n"
    document = read_document(with_version(before, 2, markdown=True), markdown=True)
    assert document.data == {"name": "Café", "version": "2", "tools": ["a"]}
    assert document.body == "version: 1"


def test_loosely_copied_whitespace_still_matches_and_the_rest_keeps_its_own():
    assert replace_once("a  b\n  c\u200bd\n\ne", "b cd", "X") == "a  X\n\ne"


@pytest.mark.parametrize(
    ("old", "refusal"), [("aa", "more than once"), ("b", "not found"), ("", "not found")]
)
def test_text_to_replace_must_match_exactly_once(old, refusal):
    with pytest.raises(Invalid, match=refusal):
        replace_once("aaa", old, "x")
