"""Entries: the signals that a brain might learn from or act on."""

from django.urls import path

from console.entries.detail import CompleteEntry, EntryPage, EntryText
from console.entries.listing import EntryList, NewEntry

urlpatterns = [
    path("entries/", EntryList.as_view(), name="entries"),
    path("entries/new/", NewEntry.as_view(), name="new_entry"),
    path("entries/<name>/", EntryPage.as_view(), name="entry"),
    path("entries/<name>/text/", EntryText.as_view(), name="entry_text"),
    path("entries/<name>/complete/", CompleteEntry.as_view(), name="complete_entry"),
]
