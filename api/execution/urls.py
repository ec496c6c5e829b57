from api.execution import brain, entries, runs, tasks, tools, workflows

urlpatterns = [
    *runs.urlpatterns,
    *tasks.urlpatterns,
    *entries.urlpatterns,
    *workflows.urlpatterns,
    *tools.urlpatterns,
    *brain.urlpatterns,
]
