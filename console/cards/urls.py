from django.urls import path

from console.cards import actions, views

urlpatterns = [
    path("cards/<name>/", views.CardAlone.as_view(), name="card"),
    path("cards/<name>/text/", views.CardText.as_view(), name="card_text"),
    path("cards/<name>/preview/", actions.PreviewEdit.as_view(), name="preview_edit"),
    path("cards/<name>/edit/", actions.SaveEdit.as_view(), name="save_edit"),
    path("cards/<name>/approve/", actions.Approve.as_view(), name="approve"),
    path("cards/<name>/reject/", actions.Reject.as_view(), name="reject"),
    path("cards/<name>/assign/", actions.Assign.as_view(), name="assign"),
    path("cards/<name>/act/", actions.Act.as_view(), name="act"),
    path("cards/<name>/done/", actions.MarkDone.as_view(), name="mark_done"),
    path("cards/<name>/retry/", actions.Retry.as_view(), name="retry_task"),
    path("cards/<name>/cancel/", actions.Cancel.as_view(), name="cancel_task"),
    path("cards/<name>/resolve/", actions.PutAway.as_view(), name="put_away"),
    path("cards/<name>/reopen/", actions.Reopen.as_view(), name="reopen"),
    path("cards/<name>/read/", actions.MarkRead.as_view(), name="mark_read"),
    path("cards/<name>/unread/", actions.MarkUnread.as_view(), name="mark_unread"),
]
