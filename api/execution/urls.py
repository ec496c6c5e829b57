from api.execution import brain, entries, runs, tasks, tools, waitpoints, workflows

urlpatterns = [
    *runs.urlpatterns,
    *tasks.urlpatterns,
    *entries.urlpatterns,
    *workflows.urlpatterns,
    *tools.urlpatterns,
    *waitpoints.urlpatterns,
    *brain.urlpatterns,
]
