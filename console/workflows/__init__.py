"""Workflows: what each does, its runs, and how its grades have moved."""

from django.urls import path, register_converter

from console.workflows import views
from console.workflows.codes import CodeConverter

register_converter(CodeConverter, "code")

urlpatterns = [
    path("workflows/", views.WorkflowList.as_view(), name="workflows"),
    path("workflows/<code:code>/", views.Overview.as_view(), name="workflow"),
    path("workflows/<code:code>/runs/", views.Runs.as_view(), name="workflow_runs"),
    path("workflows/<code:code>/grading/", views.Grading.as_view(), name="workflow_grading"),
]
