from api.people import brains, feed, feed_decisions, me, runs, tasks

urlpatterns = [
    *feed.urlpatterns,
    *feed_decisions.urlpatterns,
    *tasks.urlpatterns,
    *runs.urlpatterns,
    *brains.urlpatterns,
    *me.urlpatterns,
]
