from uuid import UUID

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from brains import FileKind
from console.previews import Preview, plain_text
from console.views import PAGE_SIZE, Action, Page, cleaned
from core.errors import NotFound
from core.paging import page_of
from engine.releases.rollbacks import obstacle_to_restoring, restore_version
from workflows.models import BrainFile, FileVersion
from workflows.queries.files import change_in, files_of, history_of

_HISTORY_ROWS = 20


class FileFilters(forms.Form):
    q = forms.CharField(label="Name", required=False, widget=forms.SearchInput)
    kind = forms.ChoiceField(
        required=False,
        choices=[("", "All"), *((kind.value, kind.noun.capitalize()) for kind in FileKind)],
    )
    cursor = forms.CharField(required=False, widget=forms.HiddenInput)


class VersionChoice(forms.Form):
    version = forms.IntegerField(required=False, min_value=1)
    show = forms.ChoiceField(required=False, choices=[("diff", "Changes"), ("text", "Text")])


class FileList(Page):
    section = "files"

    def get(self, request: HttpRequest) -> HttpResponse:
        filters = FileFilters(request.GET)
        wanted = cleaned(filters)
        files = files_of(self.actor.within(self.brain)).filter(path__gt=wanted["cursor"])
        if words := wanted["q"]:
            files = files.filter(
                Q(path__icontains=words) | Q(title__icontains=words) | Q(code__icontains=words)
            )
        if wanted["kind"]:
            files = files.filter(kind=wanted["kind"])
        found = list(files[: PAGE_SIZE + 1])
        return self.render(
            "console/files/list.html",
            title="Files",
            filters=filters,
            is_filtered=filters.has_changed(),
            files=[(file, FileKind(file.kind).noun) for file in found[:PAGE_SIZE]],
            next_cursor=found[PAGE_SIZE - 1].path if len(found) > PAGE_SIZE else None,
        )


class FileDetail(Page):
    section = "files"

    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        file = self.find(BrainFile, id)
        wanted = cleaned(VersionChoice(request.GET))
        number = wanted["version"] or file.number
        version = file.versions.select_related("release__run").filter(number=number).first()
        if version is None:
            raise NotFound(f"{file.path} has no version {number}.")
        shows_diff = wanted["show"] == "diff" or version.is_removal
        history = page_of(history_of(file), limit=_HISTORY_ROWS, cursor=request.GET.get("cursor"))
        is_earlier = version.number != file.number
        obstacle = obstacle_to_restoring(actor=self.actor, version=version) if is_earlier else ""
        return self.render(
            "console/files/detail.html",
            title=file.path,
            file=file,
            version=version,
            can_restore=is_earlier and not obstacle,
            obstacle=obstacle,
            shows_diff=shows_diff,
            shown=Preview.of(change_in(version).diff if shows_diff else version.text),
            history=history.rows,
            next_cursor=history.next_cursor,
        )


class VersionText(Page):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        return plain_text(self.find(FileVersion, id).text)


class VersionDiff(Page):
    def get(self, request: HttpRequest, id: UUID) -> HttpResponse:
        return plain_text(change_in(self.find(FileVersion, id)).diff)


class RestoreVersion(Action):
    def perform(self, id: UUID) -> str:
        version = self.find(FileVersion, id)
        restore_version(actor=self.actor, version=version)
        self.tell(f"The text of version {version.number} is live again, as a new version.")
        return self.url("file", version.file_id, show="diff")
