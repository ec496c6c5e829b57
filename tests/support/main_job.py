"""The product's main job, done only with the server's commands and HTTP, as an installer would."""

import httpx2
import yaml

from tests.support.brain_files import write
from tests.support.scripted_model import call, say
from tests.support.server import PASSWORD, eventually
from tests.support.tenants import workflow

OWNER = "owner@acme.example"
BRAIN = ("--org", "acme", "--brain", "support")


def output_of(server, *arguments):
    done = server.command(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def client_of(server, secret):
    headers = {"Authorization": f"Bearer {secret}"}
    return httpx2.Client(base_url=server.url, headers=headers, timeout=60, trust_env=False)


def do_the_main_job(server, model):
    """A finding becomes a task, which is approved and runs; its grade reaches the chart.

    Returns the owner's token and the brain's key.
    """
    owner = (OWNER, "--org", "acme", "--role", "OWNER", "--password", PASSWORD)
    token = output_of(server, "adduser", *owner)
    output_of(server, "deploy", _brain_folder(server.folder / "brain", model), *BRAIN)
    key = output_of(server, "addkey", *BRAIN)
    approving_key = output_of(server, "addkey", *BRAIN, "--can-approve")
    model.script(call("list_users"), say("Fixed the tone."))

    with client_of(server, key) as http, client_of(server, approving_key) as approver:
        finding = {"title": "Curt reply", "body": "Be kinder.", "routingType": "FINDING"}
        entry = http.post("/inbox", json=finding).raise_for_status().json()
        tasks = f"/inbox/{entry['id']}/tasks"
        added = http.post(tasks, json={"workflowCode": "FIX", "action": "Fix the tone."})
        task = f"{tasks}/{added.raise_for_status().json()['id']}"
        eventually(lambda: http.get(task).json()["status"] == "AWAITING_APPROVAL")

        settled = approver.patch(task, json={"status": "RUNNING"}).raise_for_status().json()
        assert (settled["status"], settled["response"]) == ("COMPLETED", "Fixed the tone.")
        assert OWNER in model.requests[-1].tool_results[0]

        grade = {"grading": 42, "inboxEntryReference": entry["reference"]}
        http.put(f"/runs/{settled['workflowRunId']}/grading", json=grade).raise_for_status()
        (point,) = http.get("/workflows/FIX/grading").json()["points"]
        assert point["average"] == 42
    return token, key


def _brain_folder(folder, model):
    files = workflow("FIX", type="TRIGGERED", model="openai/gpt-4o", tools=["list_users"])
    files["brain-compose.yml"] = yaml.safe_dump({"name": "Support", "workflows": list(files)})
    files[".env"] = "".join(f"{name}={value}\n" for name, value in model.variables.items())
    return write(files, folder)
