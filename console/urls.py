from console import entries, files, home, runs, search, tasks, workflows
from console.cards import urls as cards
from console.feed import urls as feed
from console.settings import urls as settings
from console.signin import joining
from console.site import ConsoleSite

site = ConsoleSite(
    [
        *cards.urlpatterns,
        *entries.urlpatterns,
        *feed.urlpatterns,
        *files.urlpatterns,
        *home.urlpatterns,
        *joining.urlpatterns,
        *runs.urlpatterns,
        *search.urlpatterns,
        *settings.urlpatterns,
        *tasks.urlpatterns,
        *workflows.urlpatterns,
    ]
)
