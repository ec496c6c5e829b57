from django.urls import path

from console.feed.bulk import Bulk
from console.feed.stream import FeedStream
from console.feed.views import Approvals, Feed

urlpatterns = [
    path("feed/", Feed.as_view(), name="feed"),
    path("feed/bulk/", Bulk.as_view(), name="bulk"),
    path("feed/events/", FeedStream.as_view(), name="feed_events"),
    path("feed/<name>/", Feed.as_view(), name="item"),
    path("approvals/", Approvals.as_view(), name="approvals"),
    path("approvals/<name>/", Approvals.as_view(), name="approval"),
]
