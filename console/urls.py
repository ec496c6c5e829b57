from console import files, home, runs, search, tasks, workflows
from console.cards import urls as cards
from console.entries.admin import EntryAdmin
from console.feed import urls as feed
from console.settings import brains, channels, credentials, profile
from console.settings.audit import EventAdmin
from console.settings.keys import KeyAdmin
from console.settings.members import MemberAdmin
from console.signin import joining
from console.site import site

# Importing a `ModelAdmin` registers it, and the site asks each for its own addresses.
__all__ = ["EntryAdmin", "EventAdmin", "KeyAdmin", "MemberAdmin", "site"]

site.pages = [
    page
    for module in (
        brains,
        cards,
        channels,
        credentials,
        feed,
        files,
        home,
        joining,
        profile,
        search,
        runs,
        tasks,
        workflows,
    )
    for page in module.urlpatterns
]
