"""A member's feed, through the API."""


class Feed:
    def __init__(self, client, member):
        self.client, self.member, self.email = client, member, member.email

    def get(self, path, **query):
        return self.client.get(f"/api/v1/{path}", query)

    def post(self, path, **body):
        return self.client.post(f"/api/v1/{path}", body)

    def rows(self, **query):
        page = self.get("inbox", **query).json()
        assert page["unread_count"] == self.badge()
        return page["rows"]

    def titles(self, **query):
        return [row["title"] for row in self.rows(**query)]

    def only(self, **query):
        """The detail of the one item that matches."""
        (row,) = self.rows(**query)
        return self.card(row["id"])

    def card(self, item):
        return self.get(f"inbox/{item}").json()

    def badge(self):
        return self.get("inbox/count").json()["unread_count"]

    def mark(self, item, state, **body):
        return self.client.patch(f"/api/v1/inbox/{item}", {"state": state, **body})

    def approve(self, source, **body):
        return self.post(f"waitpoints/{source}/approve", **body)

    def reject(self, source, **body):
        return self.post(f"waitpoints/{source}/reject", **body)

    def resolve(self, source, action="approve", **body):
        return self.post(f"escalations/{source}/resolve", action=action, **body)

    def act(self, item, action, **body):
        return self.post(f"inbox/{item}/act", action=action, **body)


def refusal(response, status):
    """The error of a response that must have this status."""
    assert response.status_code == status, response.content
    return response.json()["error"]
