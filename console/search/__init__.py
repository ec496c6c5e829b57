"""Finding a record from any page."""

from django.urls import path

from console.search.views import Search

urlpatterns = [path("search/", Search.as_view(), name="search")]
