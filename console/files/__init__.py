"""A brain's files: their history, what each release changed, and going back."""

from django.urls import path

from console.files import releases, views

urlpatterns = [
    path("files/", views.FileList.as_view(), name="files"),
    path("files/<uuid:id>/", views.FileDetail.as_view(), name="file"),
    path("versions/<uuid:id>/text/", views.VersionText.as_view(), name="version_text"),
    path("versions/<uuid:id>/diff/", views.VersionDiff.as_view(), name="version_diff"),
    path("versions/<uuid:id>/restore/", views.RestoreVersion.as_view(), name="restore_version"),
    path("releases/", releases.ReleaseList.as_view(), name="releases"),
    path("releases/<uuid:id>/", releases.ReleaseDetail.as_view(), name="release"),
    path("releases/<uuid:id>/roll-back/", releases.RollBack.as_view(), name="roll_back"),
]
