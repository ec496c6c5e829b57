"""Every task of a brain, whether or not it ever needed a person."""

from django.urls import path

from console.tasks.views import TaskExport, TaskList, TaskPage

urlpatterns = [
    path("tasks/", TaskList.as_view(), name="tasks"),
    path("tasks/export/", TaskExport.as_view(), name="export_tasks"),
    path("tasks/<name>/", TaskPage.as_view(), name="task"),
]
