"""A run that calls system tools the way the runner does, without a model to ask for them."""

from accounts.actor import Actor
from engine.runs.starting import request_run
from runner.tool_calls import ToolCall
from runner.tools.registry import call_tool
from workflows.actors import actor_of


class Agent:
    def __init__(self, brain, code="WF-CHAT", **request):
        self.run = request_run(actor=Actor.system(brain), code=code, **request)

    def call(self, tool, /, **arguments):
        return call_tool(tool, arguments, ToolCall(actor_of(self.run), self.run))

    def edit(self, path, old, new):
        return self.call("update_schema_file", path=path, str_replace_old=old, str_replace_new=new)

    def create(self, path, content):
        return self.call("create_schema_file", path=path, content=content)

    def create_skill(self, title, category="Orders"):
        return self.call(
            "create_skill",
            skillbook_code="hlp",
            category_title=category,
            title=title,
            description="When to use it.",
            content="Do it well.",
        )
