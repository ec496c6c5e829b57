import pytest

from accounts.actor import Actor
from brains import Folder
from brains.system_tools import SYSTEM_TOOL_NAMES
from core.errors import Forbidden, NotFound
from runner.tool_calls import ToolCall
from runner.tools.registry import TOOLS, call_tool
from tests.support.agents import Agent
from tests.support.brain_files import CHAT, SMALL, STARTER, edited, example, needs_starter


@pytest.fixture
def agent(deploy, brain):
    deploy(example())
    return Agent(brain, "WF-SUPPORT")


def headings(output):
    return [line[3:].split(":")[0] for line in output.splitlines() if line.startswith("## ")]


def test_the_names_that_a_deploy_accepts_are_the_registrys():
    assert set(TOOLS) == SYSTEM_TOOL_NAMES


def test_a_book_lists_its_skills_by_code(agent):
    rows = agent.call("list_skills", skillbook_code="sup").splitlines()
    assert rows[0] == "code,name,description"
    assert [row[:6] for row in rows[1:]] == ["SUP101", "SUP102", "SUP201", "SUP202"]


@pytest.mark.parametrize(
    ("query", "best"),
    [("refunding a damaged vase", "SUP201"), ("parcels delayed", "SUP202"), ("sup102", "SUP102")],
)
def test_skills_are_ranked_by_their_words_in_any_inflection(agent, query, best):
    output = agent.call("find_available_skills", query=query)
    assert output.startswith("<available_skills>")
    assert headings(output)[0] == best


@pytest.mark.parametrize("query", ['zzz" NEAR( * -xqx:', "\0", "???", "qqq"])
def test_a_query_is_only_ever_words(agent, query):
    assert "No skill matches" in agent.call("find_available_skills", query=query)


@needs_starter
def test_the_starter_brain_finds_its_own_guides(deploy, brain):
    deploy(dict(Folder(STARTER)))
    agent = Agent(brain)
    assert headings(agent.call("find_available_skills", query="template tags"))[0] == "BRA204"
    assert headings(agent.call("find_available_skills", query="brain", skillbooks="BUS")) == []


def test_a_skill_is_loaded_as_written(agent):
    assert "Answer the question in the first sentence." in agent.call("get_skill", code="SUP101")


@pytest.mark.parametrize(
    ("tool", "arguments", "refusal"),
    [
        ("get_skill", {"code": "SUP10"}, "Did you mean 'SUP10"),
        ("list_skills", {"skillbook_code": "X"}, "There are: SUP"),
        ("list_blueprint_entries", {"category": "X"}, "There are: Policies, Lessons"),
        ("get_blueprint_entry", {"title": "Return policy"}, "Did you mean 'Returns policy'"),
        ("get_schema_file", {"path": ".env"}, "list_schema_files"),
    ],
)
def test_an_unknown_name_is_answered_with_a_way_forward(agent, tool, arguments, refusal):
    with pytest.raises(NotFound, match=refusal):
        agent.call(tool, **arguments)


def test_only_the_workflows_available_tools_are_found(agent):
    assert (
        headings(agent.call("find_available_tools", query="refund an order"))[0] == "issue_refund"
    )
    assert "issue_refund, ask_human" in agent.call("find_available_tools", query="skills")


def test_brain_scoped_blueprints_read_as_one_and_others_stay_out(deploy, brain):
    def blueprint(folder, scope, title):
        return {
            f"{folder}/b.yml": f"name: {folder}\nscope: {scope}\ncategories: [{{name: Facts}}]",
            f"{folder}/e.md": f"---\nname: {title}\ncategory: Facts\n---\n営業時間は九時から",
        }

    files = edited("brain-compose.yml", "blueprints:\n", "blueprints:\n  - a/b.yml\n  - c/b.yml\n")
    deploy(files | blueprint("a", "brain", "'Tokyo, \"main\"'") | blueprint("c", "entity:c", "No"))
    agent = Agent(brain)
    rows = agent.call("list_blueprint_entries", category="FACTS").splitlines()
    assert [row.rsplit(",", 2)[0] for row in rows] == [
        "Title",
        "Opening hours",
        '"Tokyo, ""main"""',
    ]
    assert agent.call("get_blueprint_entry", title="opening hours").endswith("We open at nine.")
    assert "Tokyo" not in agent.call("list_blueprint_entries", blueprint="Shop")
    agent.call("add_blueprint_entry", blueprint="shop", category="Facts", title="T", content="x")
    assert "blueprints/shop/t.md" in agent.call("list_schema_files")
    assert len(agent.call("search_blueprint_entries", query="時間").splitlines()) == 2


def test_a_blueprint_search_returns_the_best_few(agent):
    output = agent.call("search_blueprint_entries", query="express delivery", max_results="1")
    assert [row.split(",")[0] for row in output.splitlines()] == ["Title", "Delivery times"]


def test_files_are_listed_searched_and_read(deploy, brain):
    deploy(SMALL)
    agent = Agent(brain)
    listing = agent.call("list_schema_files").splitlines()
    assert (listing[0], len(listing)) == ("path,type,code", len(SMALL) + 1)
    found = agent.call("search_schema_files", query="wf-ch")
    assert found == f"path,type,code,title\n{CHAT},workflow,WF-CHAT,Chat"
    assert agent.call("search_schema_files", query="zzz") == "path,type,code,title"
    assert agent.call("get_schema_file", path=CHAT) == SMALL[CHAT]


def test_a_key_reads_only_its_own_brain_and_writes_to_none(agent, other_brain):
    call = ToolCall(Actor.system(other_brain))
    assert call_tool("list_schema_files", {}, call) == "path,type,code"
    for tool in (
        "update_schema_file",
        "create_schema_file",
        "create_skill",
        "add_blueprint_entry",
        "update_blueprint_entry",
    ):
        with pytest.raises(Forbidden, match="only inside a run"):
            call_tool(tool, {}, call)
