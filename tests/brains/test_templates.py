import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brains.templates import render
from core.errors import TooLarge

CONTEXT = {
    "input": {"name": "Ada", "blank": " ", "zero": 0, "no": False, "a.b": "dotted", "log": "x"},
    "tasks": [{"code": "A", "note": "urgent"}, {"code": "B", "note": None}],
}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Hello {{input.name}}", "Hello Ada"),
        ("{{ INPUT.Name }}", "Ada"),
        ("{{input.a.b}}", "dotted"),
        ("[{{input.missing}}{{entity.name}}{{input.name.upper}}{{log}}]", "[]"),
        ("{{input.zero}} {{input.no}}", "0 false"),
        ("{{#if input.zero}}yes{{/if}}", "yes"),
        ("{{#if input.blank}}yes{{else}}no{{/if}}", "no"),
        ('{{#if input.name == "Ada"}}yes{{/if}}{{#if input.name == "ada"}}no{{/if}}', "yes"),
        ("{{#if input.zero != '0'}}yes{{/if}}{{#if input.missing == ''}}empty{{/if}}", "empty"),
        ("{{#tasks}}{{code}}{{#if note}}!{{/if}}:{{input.name}} {{/tasks}}", "A!:Ada B:Ada "),
        ("{{#nothing}}x{{/nothing}}", ""),
        ("a\n{{#tasks}}\n- {{code}}\n  {{/tasks}}\nb", "a\n- A\n- B\nb"),
    ],
)
def test_tags_render(template, expected):
    assert render(template, CONTEXT) == expected


@pytest.mark.parametrize(
    "text",
    [
        "{{input.*}} {{input.<param>}} {{…}} {{}} {{ a b }} {{> partial}} {{!note}}",
        '{"a": {"b": 1}} {{"key": 1}} \\{{ and so }}',
        "{{#if input.name}} never closed",
        "never opened {{/if}} {{/tasks}}",
        "{{#if a && b}}x{{/if}}",
    ],
)
def test_text_that_only_looks_like_a_tag_is_left_alone(text):
    assert render(text, CONTEXT) == text


def test_a_value_is_neither_rendered_again_nor_escaped():
    value = "<b>&'\"</b> {{input.secret}} {{#if x}} \\1"
    assert render("{{input.text}}", {"input": {"text": value, "secret": "leak"}}) == value


def test_a_scope_is_loaded_once_and_only_when_named():
    loads = []
    context = {"a": lambda: loads.append("a") or {"x": 1}, "b": lambda: loads.append("b")}
    assert render("{{a.x}}{{a.x}}", context) == "11"
    assert loads == ["a"]


def test_blocks_nested_thousands_deep_do_not_fail():
    text = "{{#if input.name}}" * 3000 + "x" + "{{/if}}" * 3000
    assert "x" in render(text, CONTEXT)


def test_loops_that_multiply_without_end_are_refused(monkeypatch):
    monkeypatch.setattr("brains.templates.TEMPLATE_STEPS", 1000)
    with pytest.raises(TooLarge):
        render("{{#tasks}}" * 40 + "{{/tasks}}" * 40, CONTEXT)


PIECES = ["{{", "}}", "{{#if input.name}}", "{{/if}}", "{{#tasks}}", "{{/tasks}}", "{{else}}", "\n"]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_no_arrangement_of_tags_fails_or_swallows_the_text_after_it(pieces):
    assert render("".join(pieces) + " end", CONTEXT).endswith(" end")
