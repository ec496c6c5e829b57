"""The first page: what needs me, what is getting worse, and what is running."""

from django.urls import path

from console.home.views import Connect, FirstSign, Home

urlpatterns = [
    path("", Home.as_view(), name="home"),
    path("connect/", Connect.as_view(), name="connect"),
    path("connect/first-sign/", FirstSign.as_view(), name="first_sign"),
]
