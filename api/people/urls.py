from rest_framework.routers import SimpleRouter

from api.people import brains, decisions, feed, me, runs, tasks

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("inbox", feed.FeedViewSet, "feed")
router.register("waitpoints", decisions.ApprovalViewSet, "waitpoints")
router.register("escalations", decisions.EscalationViewSet, "escalations")
router.register("tasks", tasks.TaskViewSet, "tasks")
router.register("runs", runs.RunViewSet, "runs")
router.register("brains", brains.BrainViewSet, "brains")
router.register("", me.MeViewSet, "me")
