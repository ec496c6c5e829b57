from api.execution import (
    brain,
    callbacks,
    chat,
    entries,
    runs,
    tasks,
    telemetry,
    tools,
    waitpoints,
    workflows,
)

urlpatterns = [
    *runs.urlpatterns,
    *chat.urlpatterns,
    *telemetry.urlpatterns,
    *callbacks.urlpatterns,
    *tasks.urlpatterns,
    *entries.urlpatterns,
    *workflows.urlpatterns,
    *tools.urlpatterns,
    *waitpoints.urlpatterns,
    *brain.urlpatterns,
]
