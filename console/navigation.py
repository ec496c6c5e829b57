"""The pages in the sidebar."""

from dataclasses import dataclass

from accounts.actor import Actor
from accounts.permissions import Permission


@dataclass(frozen=True)
class Place:
    # The page's URL name, which is also the `section` of every page beneath it.
    name: str
    label: str
    icon: str
    group: str = ""
    # Only for a page that has no `ModelAdmin` to ask.
    permission: Permission | None = None


PLACES = [
    Place("home", "Home", "home"),
    Place("feed", "Feed", "inbox"),
    Place("approvals", "Approvals", "task_alt"),
    Place("entries", "Entries", "lightbulb", "Brain"),
    Place("tasks", "Tasks", "checklist", "Brain"),
    Place("runs", "Runs", "play_circle", "Brain"),
    Place("workflows", "Workflows", "account_tree", "Brain"),
    Place("files", "Files", "description", "Brain"),
    Place("members", "Members", "group", "Organisation"),
    Place("brains", "Brains", "neurology", "Organisation"),
    Place("keys", "Keys", "key", "Organisation"),
    Place("credentials", "Credentials", "password", "Organisation", Permission.ADMINISTER),
    Place("channels", "Notifications", "notifications", "Organisation", Permission.ADMINISTER),
    Place("audit", "Audit log", "history", "Organisation"),
]


def places_for(actor: Actor) -> list[Place]:
    return [place for place in PLACES if not place.permission or actor.can(place.permission)]
