from console import files, home, runs, search, workflows
from console.settings import urls as settings
from console.signin import joining
from console.site import ConsoleSite

site = ConsoleSite(
    [
        *files.urlpatterns,
        *home.urlpatterns,
        *joining.urlpatterns,
        *runs.urlpatterns,
        *search.urlpatterns,
        *settings.urlpatterns,
        *workflows.urlpatterns,
    ]
)
