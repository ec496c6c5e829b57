"""Runs: the list, one run as a conversation, and what a manager may do to it."""

from django.urls import path

from console.runs import actions, chat, detail, listing

urlpatterns = [
    path("runs/", listing.RunList.as_view(), name="runs"),
    path("runs/export/", listing.RunExport.as_view(), name="export_runs"),
    path("runs/start/", chat.StartRun.as_view(), name="start_run"),
    path("runs/<str:name>/", detail.RunDetail.as_view(), name="run"),
    path("runs/<str:name>/steps/", detail.LaterSteps.as_view(), name="run_steps"),
    path("runs/<str:name>/steps/<int:position>/", detail.LongStep.as_view(), name="run_step"),
    path("runs/<str:name>/steps/<int:position>/text/", detail.StepText.as_view(), name="step_text"),
    path("runs/<str:name>/text/<slug:part>/", detail.RunText.as_view(), name="run_text"),
    path("runs/<str:name>/eval/", actions.RunEval.as_view(), name="run_eval"),
    path("runs/<str:name>/stop/", chat.StopRun.as_view(), name="stop_run"),
    path("runs/<str:name>/cancel/", chat.CancelRun.as_view(), name="cancel_run"),
    path("runs/<str:name>/message/", chat.SendMessage.as_view(), name="send_message"),
    path("runs/<str:name>/complete/", chat.CloseChat.as_view(), name="close_chat"),
    path("runs/<str:name>/correct/", actions.CorrectGrade.as_view(), name="correct_grade"),
    path("runs/<str:name>/uncorrect/", actions.ClearCorrection.as_view(), name="clear_correction"),
]
