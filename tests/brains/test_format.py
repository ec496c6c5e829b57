import pytest

from brains import Folder, InvalidBrain
from engine.releases.publishing import checked
from tests.support.brain_files import BOOK, CHAT, ENTRY, SKILL, SMALL, TOOL, edited, write

MANIFEST = "brain-compose.yml"


def errors_in(files):
    with pytest.raises(InvalidBrain) as refusal:
        checked(files)
    return [str(problem) for problem in refusal.value.problems]


def chat_with(settings):
    return checked(edited(CHAT, "max-turns: 5", settings)).definition.workflows["WF-CHAT"]


def test_a_sound_brain_has_no_warnings_and_takes_the_defaults():
    loaded = checked(SMALL)
    sort = loaded.definition.workflows["WF-SORT"]
    assert loaded.warnings == []
    assert loaded.definition.manifest.learning_mode == "off"
    assert (sort.type, sort.version, sort.max_turns, sort.approvers) == ("RUNNABLE", 1, 10, 0)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
    ],
)
def test_a_byte_order_mark_and_other_line_ends_make_no_difference(save):
    saved = {path: save(text) for path, text in SMALL.items()}
    assert checked(saved).definition == checked(SMALL).definition


@pytest.mark.parametrize(
    "written",
    ["inbox:A, inbox:B:low", "[inbox:A, inbox:B:low]", "\n  - inbox:A\n  - inbox:B:low"],
)
def test_a_list_may_be_written_in_any_of_its_forms(written):
    assert chat_with(f"trigger: {written}").triggers == ("inbox:A", "inbox:B:low")


def test_enumerated_values_take_any_letter_case():
    chat = chat_with("type: triggered\nthinking: Adaptive\ntrigger: INBOX:A:Medium")
    assert (chat.type, chat.thinking) == ("TRIGGERED", "adaptive")
    assert chat.wants_entry("A", "medium")


@pytest.mark.parametrize("value", ["007", "1.10", "no", "2027-01-02", "1e3"])
def test_a_fixed_value_is_kept_as_it_was_typed(value):
    files = edited(TOOL, "type: decimal", f"value: {value}")
    (parameter,) = checked(files).definition.tools["refund"].parameters
    assert (parameter.value, parameter.is_exposed) == (value, False)


@pytest.mark.parametrize(
    ("settings", "routing", "mode", "gets_task", "runs_unattended"),
    [
        ("trigger: inbox:A", "A", "off", True, True),
        ("trigger: inbox:A", "B", "off", False, True),
        ("trigger: inbox:*", None, "off", True, True),
        ("trigger: inbox:A:high", "A", "medium", False, False),
        ("trigger: inbox:A:medium", "A", "high", True, True),
        ("trigger: inbox:A\napprovers: 1", "A", "high", True, False),
        ("trigger: inbox:A:high:5", "A", "high", True, False),
        ("trigger: inbox:*:high:1:A", "B", "high", False, True),
        ("trigger: workflowrun:complete", "complete", "high", False, False),
    ],
)
def test_triggers_decide_which_tasks_are_made_and_which_wait(
    settings, routing, mode, gets_task, runs_unattended
):
    chat = chat_with(f"type: TRIGGERED\n{settings}")
    assert chat.wants_entry(routing, mode) is gets_task
    assert chat.runs_unattended(mode) is runs_unattended


@pytest.mark.parametrize(
    ("settings", "grades_sort", "is_automatic"),
    [
        ("trigger: workflowrun:complete", True, False),
        ("trigger: workflowrun:complete\ntrigger-mode: automatic", True, True),
        ("trigger: workflowrun:complete:high\ntrigger-mode: automatic", True, False),
        ("trigger: workflowrun:complete\ngrades: WF-X", False, False),
        ("type: EVAL", True, False),
        ("type: EVAL\ntrigger: workflowrun:complete:low", True, True),
        ("type: EVAL\ntrigger: workflowrun:complete:WF-PERSONA:low", False, True),
        ("trigger: unitofwork:complete:low", False, False),
    ],
)
def test_an_eval_says_what_it_grades_and_whether_by_itself(settings, grades_sort, is_automatic):
    chat = chat_with(settings)
    assert chat.grades_workflow("WF-SORT") is grades_sort
    assert chat.grades_unattended("medium") is is_automatic


def test_a_workflow_without_a_model_takes_the_manifests():
    brain = checked(edited(MANIFEST, "off", "off\nllm-model: openai/a, xai/b")).definition
    assert [each.model for each in brain.workflows.values()] == ["openai/a", "none", "none"]


def test_approval_that_is_asked_for_under_audit_is_required():
    files = edited(TOOL, "requires-approval: true", "audit:\n  requires-approval: yes")
    assert checked(files).definition.tools["refund"].requires_approval


def test_every_error_is_reported_at_once_with_its_file_line_and_remedy():
    files = edited(MANIFEST, "learning-mode: off", "learning-mode: eager")
    files = edited(CHAT, "max-turns: 5", "max-turns: many", files)
    files = edited(CHAT, "get_skill", "get_skil", files)
    files = edited(ENTRY, "facts", "Fats", files)
    assert errors_in(files) == [
        f"{ENTRY}:3: blueprints/shop/blueprint.yml has no category 'Fats'. Did you mean 'Facts'?",
        f"{MANIFEST}:2: 'learning-mode' cannot be 'eager'. "
        "It should be 'off', 'low', 'medium' or 'high'.",
        f"{CHAT}:7: 'max-turns' cannot be 'many'. Write a whole number.",
        f"{CHAT}:9: There is no tool 'get_skil'. Did you mean 'get_skill'?",
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (CHAT, "name: Chat", "name: Chat: the best", f"{CHAT}:2: This is not valid YAML"),
        (CHAT, "name: Chat\n", "", f"{CHAT}:2: 'name' is missing"),
        (CHAT, "---\n", "", f"{CHAT}:1: The file has no frontmatter"),
        (CHAT, "Help the customer.", "", f"{CHAT}:12: The file has no body"),
        (CHAT, "Help the", "Help\0the", f"{CHAT}:13: The file is not plain text"),
        (CHAT, "name: Chat", 'name: "a\\0"', f"{CHAT}:2: The value holds a NUL"),
        (CHAT, "name: Chat", "name: a\x1b", f"{CHAT}:2: The line holds a control character"),
        (CHAT, "name: Chat", "name: {{input.x}}", f"{CHAT}:2: A key must be a word"),
        (CHAT, "version: 3", "model: x", f"{CHAT}:5: 'model' is set twice"),
        (CHAT, "version: 3", "version: new", f"{CHAT}:4: 'new' is not a version"),
        (CHAT, "version: 3", "trigger: inbox", f"{CHAT}:4: 'inbox' is not a trigger"),
        (CHAT, "version: 3", "trigger: inbox:A:hi", f"{CHAT}:4: 'inbox:A:hi' is not a trigger"),
        (CHAT, "version: 3", "thinking-budget: 5", f"{CHAT}:4: 'thinking-budget' cannot be '5'"),
        (CHAT, "version: 3", "x: " + "[" * 900 + "]" * 900, "too deeply"),
        (CHAT, "version: 3", "x: &x [*x]", "too deeply nested"),
        (CHAT, "WF-CHAT", "WF-SORT", f"workflows/sort.md:3: {CHAT} already has the code"),
        (CHAT, "WF-CHAT", "a/b", f"{CHAT}:3: 'a/b' cannot be a code"),
        (CHAT, "WF-PERSONA", "WF-X", f"{CHAT}:6: There is no workflow 'WF-X'"),
        (CHAT, "HLP101", "HLP999", f"{CHAT}:11: There is no skill 'HLP999'"),
        (TOOL, "api:", "system: {tool: get_skill}\napi:", "has api and system to run"),
        (TOOL, "connector: shop", "connector: shops", f"{TOOL}:6: There is no connector"),
        (TOOL, "  connector: shop\n", "", "'api.path' is not an address"),
        (TOOL, "true", "maybe", f"{TOOL}:3: 'requires-approval' cannot be 'maybe'"),
        (BOOK, "[]", "[HLP101-tones.md]", f"{BOOK}:9: There is no file"),
        (BOOK, "  - name: Orders\n    skills: []", "  - Orders", f"{BOOK}:8: 'categories' cannot"),
        (MANIFEST, "sort.md", "chat.md", f"{MANIFEST}:12: '{CHAT}' is already part of the brain"),
        (MANIFEST, "off", "off\nallowed-callback-domains: https://a.example", "not a host name"),
        (MANIFEST, "off", "off\ngrading: {name: q, min: 0, max: 1}", "'grading.direction' is miss"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_gives_one_error_that_names_it(path, old, new, expected):
    (error,) = errors_in(edited(path, old, new))
    assert expected in error


def test_aliases_that_multiply_are_refused():
    levels = "".join(f"k{n}: &k{n} [{f'*k{n - 1},' * 9}]\n" for n in range(1, 10))
    (error,) = errors_in(SMALL | {MANIFEST: f"name: x\nk0: &k0 x\n{levels}"})
    assert "too large" in error


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        (CHAT, "max-turns", "max-truns", "is ignored. Did you mean 'max-turns'?"),
        (
            TOOL,
            "type:",
            "tpye:",
            ":9: 'tpye' is not a setting, and is ignored. Did you mean 'type'",
        ),
        (TOOL, "decimal", "array", ":9: 'array' is not a type"),
        (CHAT, "version: 3", "body: other", ":4: 'body' is not a setting"),
        (CHAT, "the customer", "{{#if x}}", ":13: {{#if x}} lacks its other half"),
        (CHAT, "version: 3", "trigger: inbox:A", ":4: A RUNNABLE workflow gets no tasks"),
        (CHAT, "version: 3", "type: TRIGGERED\ntrigger: cron:daily", ":5: Nothing fires"),
        (
            CHAT,
            "version: 3",
            "type: TRIGGERED\ntrigger: inbox:A\ntrigger-mode: manual",
            "hold back",
        ),
        (SKILL, "list_users", "list_user", ":6: There is no tool 'list_user'"),
        (
            MANIFEST,
            "off",
            "off\nallowed-callback-domains: a.example",
            "does not allow shop.example",
        ),
    ],
)
def test_a_likely_slip_gives_one_warning(path, old, new, expected):
    (warning,) = checked(edited(path, old, new)).warnings
    assert expected in str(warning)


@pytest.mark.parametrize("listed", ["../outside.md", "a/../../outside.md", "..\\outside.md", "{}"])
def test_a_manifest_cannot_reach_outside_its_folder(tmp_path, listed):
    write({"outside.md": SMALL["workflows/sort.md"]}, tmp_path)
    files = edited(MANIFEST, "workflows/sort.md", listed.format(tmp_path / "outside.md"))
    (error,) = errors_in(Folder(write(files, tmp_path / "brain")))
    assert "is outside the brain's folder" in error


@pytest.mark.parametrize("target", ["outside.md", "brain/.env"])
def test_a_link_cannot_lead_outside_the_folder_or_to_its_secrets(tmp_path, target):
    folder = write(SMALL, tmp_path / "brain")
    (folder / "workflows/sort.md").rename(tmp_path / target)
    (folder / "workflows/sort.md").symlink_to(tmp_path / target)
    (error,) = errors_in(Folder(folder))
    assert error.startswith("workflows/sort.md:1: The path is a link")


def test_a_linked_directory_cannot_lead_outside_the_folder(tmp_path):
    folder = write(SMALL, tmp_path / "brain")
    (folder / "connectors").rename(tmp_path / "elsewhere")
    (folder / "connectors").symlink_to(tmp_path / "elsewhere")
    assert any("The path is a link" in error for error in errors_in(Folder(folder)))


def test_only_a_listed_file_needs_to_be_utf8(tmp_path):
    latin = "---\nname: Café\n".encode("cp1252")
    assert checked(Folder(write(SMALL | {"README.md": latin}, tmp_path))).warnings == []
    assert errors_in(Folder(write({CHAT: latin}, tmp_path))) == [
        f"{CHAT}:2: The file is not UTF-8. Save it as UTF-8."
    ]


def test_variables_are_read_as_written_and_never_from_this_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("SERVER_SECRET", "hunter2")
    write({".env": '\ufeffA=${SERVER_SECRET}\r\nexport B="two words" # why\r\nC\r\n'}, tmp_path)
    assert Folder(tmp_path).variables() == {"A": "${SERVER_SECRET}", "B": "two words", "C": ""}


def test_a_line_of_env_that_cannot_be_read_is_named_but_not_shown(tmp_path):
    with pytest.raises(InvalidBrain, match=r"\.env:2: This is not a variable") as refusal:
        Folder(write({".env": 'A=1\nB="hunter2\n'}, tmp_path)).variables()
    assert "hunter2" not in str(refusal.value)


def test_a_skill_promotes_only_what_its_workflow_holds_available():
    brain = checked(SMALL).definition
    assert brain.tools_promoted_by(brain.workflows["WF-CHAT"], "hlp101") == ("refund",)
    assert brain.tools_promoted_by(brain.workflows["WF-SORT"], "HLP101") == ()


def test_settings_count_as_a_yaml_library_or_a_hurried_author_writes_them():
    files = edited("brain-compose.yml", "learning-mode: off", "learning-mode: False")
    files = edited(
        TOOL, "requires-approval: true\napi:\n", "api:\n  requires-approval: yes\n", files
    )
    loaded = checked(edited(TOOL, "  path:", "  idempotent: true\n  path:", files))

    refund = loaded.definition.tools["refund"]
    assert (loaded.definition.manifest.learning_mode, loaded.warnings) == ("off", [])
    assert (refund.requires_approval, refund.idempotent) == (True, True)
