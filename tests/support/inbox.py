"""Working the inbox through the Execution API, in process."""

import json

from tests.support.streams import content_of


def body_of(response):
    """The JSON of an answer, including one that is sent later."""
    return json.loads(content_of(response)) if response.streaming else response.json()


class Inbox:
    def __init__(self, api, work):
        self.api = api
        self.work = work

    def file(self, **fields):
        response = self.api.post("/inbox", {"title": "Slow reply", "body": "the delay"} | fields)
        assert response.status_code == 201, response.json()
        return response.json()

    def add_task(self, entry=None, **fields):
        entry = entry or self.file()
        response = self.api.post(f"/inbox/{entry['id']}/tasks", fields)
        assert response.status_code == 201, response.json()
        return response.json()

    def waiting_task(self, entry=None, **fields):
        task = self.add_task(entry, **{"workflowCode": "WF-FIX"} | fields)
        self.work()
        return self.reread(task)

    def reread(self, task):
        return self.api.get(self.path_of(task)).json()

    def patch(self, task, by=None, **fields):
        return (by or self.api).patch(self.path_of(task), fields)

    def tool(self, name, **arguments):
        return self.api.post(f"/tools/{name}", arguments)

    def output(self, name, **arguments):
        response = self.tool(name, **arguments)
        assert response.status_code == 200, response.json()
        return response.json()["output"]

    @staticmethod
    def path_of(task):
        return f"/inbox/{task['entryId']}/tasks/{task['id']}"
