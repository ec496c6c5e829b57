"""Brain files for tools, and ways to look at what a run did."""

import json

import yaml

from tests.support.streams import content_of
from workflows.models import Run

OPENAI, ANTHROPIC = "openai/gpt-4o", "anthropic/claude-sonnet-4-6"


def _yaml(**keys):
    return yaml.safe_dump({key.replace("_", "-"): value for key, value in keys.items()})


def tool(name, *parameters, **keys):
    """A tool file. A parameter is a name or a dict."""
    parameters = [{"name": each} if isinstance(each, str) else each for each in parameters]
    keys = {"name": name, "description": f"Does {name}.", "parameters": parameters} | keys
    return {f"tools/{name}.yml": _yaml(**keys)}


def connector(name, **keys):
    return {f"connectors/{name}.yml": _yaml(name=name, **keys)}


def skill(code, body, **keys):
    head = _yaml(name=f"Skill {code}", code=code, description=f"About {code}.", **keys)
    return {f"skills/{code}.md": f"---\n{head}---\n{body}\n"}


def with_manifests(files, **manifest):
    """The files, with a manifest, a tool group and a skill book that list them."""

    def under(folder):
        return [path.removeprefix(f"{folder}/") for path in files if path.startswith(f"{folder}/")]

    added = {}
    for folder in ("workflows", "connectors"):
        manifest[folder] = [f"{folder}/{name}" for name in under(folder)]
    if under("tools"):
        manifest["tools"] = ["tools/tools.yml"]
        added["tools/tools.yml"] = _yaml(name="Tools", description="All.", tools=under("tools"))
    if under("skills"):
        manifest["skills"] = ["skills/skillbook.yml"]
        categories = [{"name": "All", "index": 100, "skills": under("skills")}]
        added["skills/skillbook.yml"] = _yaml(name="B", code="B", prefix="B", categories=categories)
    return files | added | {"brain-compose.yml": _yaml(name="Support", **manifest)}


def start(api, code="WF", **body):
    response = api.post(f"/workflows/{code}/run/async", body)
    assert response.status_code == 202, response.content
    return Run.objects.get(id=response.json()["runId"])


def steps(run, role):
    return list(run.steps.filter(role=role).order_by("position"))


def events_in(lines):
    """The events of a stream, one at a time."""
    return (json.loads(line[6:]) for line in lines if line.startswith("data: "))


def read_stream(response):
    """All the events of a test client's response, once its run has stopped working."""
    return list(events_in(content_of(response).decode().split("\n")))
