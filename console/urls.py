from console import home, search
from console.settings import urls as settings
from console.signin import joining
from console.site import ConsoleSite

site = ConsoleSite(
    [
        *home.urlpatterns,
        *joining.urlpatterns,
        *search.urlpatterns,
        *settings.urlpatterns,
    ]
)
