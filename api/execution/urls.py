from rest_framework.routers import SimpleRouter

from api.execution import brain, chat, entries, runs, tasks, tools, waitpoints, workflows

router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("runs", runs.RunViewSet, "runs")
router.register("runs", chat.ChatViewSet, "chats")
router.register("inbox/tasks", tasks.TaskViewSet, "tasks")
router.register("inbox", entries.EntryViewSet, "entries")
router.register("inbox/<str:entry>/tasks", tasks.EntryTaskViewSet, "entry-tasks")
router.register("workflows", workflows.WorkflowViewSet, "workflows")
router.register("tools/<str:name>", tools.ToolViewSet, "tools")
router.register("waitpoints", waitpoints.WaitpointViewSet, "waitpoints")
router.register("escalations", waitpoints.EscalationViewSet, "escalations")
router.register("messages", waitpoints.MessageViewSet, "messages")
router.register("users", brain.UserViewSet, "members")
router.register("", brain.BrainViewSet, "brain")
