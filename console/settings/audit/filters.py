from uuid import UUID

from django.db.models import Q

from accounts.filters import EventFilter
from approvals.models import ApprovalRequest


class AuditFilter(EventFilter):
    def subjects_named(self, name: str) -> list[UUID]:
        """A request also goes by its reference and its key, which not all of its events hold."""
        # The brains are listed, so that their index of keys is used.
        brains = self.actor.member.organisation.brains.values("id")
        named = ApprovalRequest.objects.filter(
            Q(reference=name.lower()) | Q(brain__in=brains, key=name)
        )
        return [*super().subjects_named(name), *named.values_list("id", flat=True)]
