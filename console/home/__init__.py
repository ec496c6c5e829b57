"""The first page: what needs me, what is getting worse, and what is running."""

from django.urls import path

from console.home.views import Home

urlpatterns = [path("", Home.as_view(), name="home")]
