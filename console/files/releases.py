from uuid import UUID

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse

from console.previews import PAGE_CHARACTERS, Preview
from console.views import PAGE_SIZE, Action, Page
from core.paging import page_of
from engine.releases.rollbacks import obstacle_to_rollback, roll_back_release
from workflows.models import Release
from workflows.queries.files import FileChange, changes_in
from workflows.queries.releases import releases_visible_to

_OPEN_DIFFS = 10


class ReleaseList(Page):
    section = "files"

    def get(self, request: HttpRequest) -> HttpResponse:
        releases = releases_visible_to(self.actor.within(self.brain)).annotate(
            is_undone=Exists(Release.objects.filter(undoes=OuterRef("pk")))
        )
        page = page_of(releases, limit=PAGE_SIZE, cursor=request.GET.get("cursor"))
        return self.render(
            "console/files/releases.html",
            title="Files",
            releases=page.rows,
            next_cursor=page.next_cursor,
        )


class ReleaseDetail(Page):
    section = "files"

    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        release = self.find(Release.objects.select_related("run"), id)
        changes = changes_in(release)
        diffs = _diffs_that_fit(changes)
        return self.render(
            "console/files/release.html",
            title=f"Release {release.number}",
            release=release,
            diffs=diffs,
            others=changes[len(diffs) :],
            marks=release.changes.select_related("workflow").order_by("workflow__code"),
            obstacle=obstacle_to_rollback(actor=self.actor, release=release),
            rollback=release.rollbacks.order_by("-number").first(),
        )


class RollBack(Action):
    def perform(self, id: UUID) -> str:
        release = self.find(Release, id)
        rollback = roll_back_release(actor=self.actor, release=release)
        self.tell(f"Release {release.number} is rolled back. New runs use the earlier text.")
        return self.url("release", rollback.id)


def _diffs_that_fit(changes: list[FileChange]) -> list[tuple[FileChange, Preview]]:
    diffs, room = [], PAGE_CHARACTERS
    for change in changes[:_OPEN_DIFFS]:
        if room > 0:
            diffs.append((change, Preview.of(change.diff, room)))
            room -= len(diffs[-1][1].text)
    return diffs
