from console import files, home, search
from console.cards import urls as cards
from console.entries.admin import EntryAdmin
from console.feed import urls as feed
from console.runs.admin import RunAdmin
from console.settings import brains, channels, credentials, profile
from console.settings.audit import EventAdmin
from console.settings.keys import KeyAdmin
from console.settings.members import MemberAdmin
from console.signin import joining
from console.site import site
from console.tasks import TaskAdmin
from console.workflows.admin import WorkflowAdmin

# Importing a `ModelAdmin` registers it, and the site asks each for its own addresses.
ADMINS = (EntryAdmin, EventAdmin, KeyAdmin, MemberAdmin, RunAdmin, TaskAdmin, WorkflowAdmin)
_OTHERS = (brains, cards, channels, credentials, feed, files, home, joining, profile, search)

site.pages = [page for module in _OTHERS for page in module.urlpatterns]

__all__ = ["site"]
