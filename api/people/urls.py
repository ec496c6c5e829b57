from api.people import feed, feed_decisions

urlpatterns = [
    *feed.urlpatterns,
    *feed_decisions.urlpatterns,
]
