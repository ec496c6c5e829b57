from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from api.execution import urls as execution
from api.mcp import view as mcp
from api.otlp import views as otlp
from api.people import urls as people

urlpatterns = [
    path("api/v1/", include((people.router.urls, "people"))),
    *execution.router.urls,
    *otlp.router.urls,
    *mcp.urlpatterns,
    path("openapi.json", SpectacularJSONAPIView.as_view()),
    path(
        "docs",
        SpectacularSwaggerSplitView.as_view(url="/openapi.json", template_name="api_docs.html"),
    ),
]
