from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView

from api import urls as api
from console import errors
from console.signin.adapters import too_many_attempts
from console.urls import site


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "ok"})


urlpatterns = [
    *api.urlpatterns,
    path("", RedirectView.as_view(url="/console/")),
    path("console/account/", include("console.signin.urls")),
    path("console/", site.urls),
    path("healthz", health),
    path("", include("api.monitoring")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler429 = too_many_attempts
handler500 = errors.server_error
