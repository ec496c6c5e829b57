from console import home, search
from console.site import ConsoleSite

site = ConsoleSite(
    [
        *home.urlpatterns,
        *search.urlpatterns,
    ]
)
