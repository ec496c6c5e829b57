"""Where the subject of each event can be opened."""

from collections.abc import Sequence

from accounts.actor import Actor
from accounts.models import Event
from approvals.models import ApprovalRequest
from console.tenants import ConsoleRequest
from feed.models import Channel
from feed.queries.items import items_within_reach

# By the subject's type: the page that takes its id, or else the list that holds it.
_OWN_PAGES = {
    "brainfile": "file",
    **{name: name for name in ("entry", "member", "release", "run", "task")},
}
_LISTS = {
    "brain": "home",
    "brainkey": "keys",
    "credential": "credentials",
    "invitation": "members",
}


class SubjectPages:
    def __init__(self, request: ConsoleRequest, events: Sequence[Event]) -> None:
        self._here = request.tenant
        self._tenants = {each.brain.id: each for each in request.tenants if each.brain}
        ids = {event.subject_id for event in events}
        requests = ApprovalRequest.objects.filter(id__in=ids).exclude(item=None)
        self._items = {id: id for id in ids} | dict(requests.values_list("id", "item"))
        items = items_within_reach(Actor.of_member(self._here.member))
        self._readable = set(items.filter(id__in=self._items.values()).values_list("id", flat=True))
        shared = Channel.objects.filter(id__in=ids, member=None)
        self._channels = set(shared.values_list("id", flat=True))

    def address_of(self, event: Event) -> str:
        """Empty if it has no page that the reader may open."""
        tenant = self._tenants.get(event.brain_id, self._here) if event.brain_id else self._here
        kind, item = event.subject_type, self._items[event.subject_id]
        if kind in _OWN_PAGES:
            return tenant.url(_OWN_PAGES[kind], event.subject_id)
        if kind in _LISTS:
            return tenant.url(_LISTS[kind])
        if kind == "workflow":
            return tenant.url("workflow", event.subject_label)
        if item in self._readable:
            return tenant.url("item", item)
        return tenant.url("channels") if event.subject_id in self._channels else ""
