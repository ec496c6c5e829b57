import pytest

from tests.console.people import console_of
from tests.support.tenants import workflow
from workflows.models import BrainFile, Release


@pytest.fixture
def file(deploy):
    deploy(workflow("HELP", "Be kind."))
    deploy(workflow("HELP", "Be\u200b curt.\n-- <b>", version=2))
    return BrainFile.objects.get(path="workflows/help.md")


def test_files_are_found_by_name_and_kind(owner, file):
    for query in ("q=HELP", "kind=workflow"):
        page = console_of(owner).get(f"/console/files/?{query}").text
        assert ("workflows/help.md" in page, "brain-compose.yml" in page) == (True, False)


def test_a_diff_shows_each_changed_line_with_its_invisible_characters(owner, file):
    release = Release.objects.get(number=2)

    for path in (f"files/{file.id}/?show=diff", f"releases/{release.id}/"):
        page = console_of(owner).get(f"/console/{path}").text
        assert r"<del>Be kind.</del><ins>Be\u200b curt.</ins><ins>-- &lt;b&gt;</ins>" in page


def test_restoring_adds_a_version_and_keeps_the_history(owner, file):
    first = file.versions.get(number=1)

    page = console_of(owner).post(f"/console/versions/{first.id}/restore/", follow=True).text

    assert "<ins>Be kind.</ins>" in page
    assert all(f">Version {number}</a>" in page for number in (1, 2, 3))


def test_a_second_rollback_is_refused_with_the_reason(owner, file):
    path = f"/console/releases/{Release.objects.get(number=2).id}/roll-back/"
    console = console_of(owner)

    assert "is rolled back" in console.post(path, follow=True).text
    assert "already been undone" in console.post(path, follow=True).text
    assert "Rolled back" in console.get("/console/releases/").text
    assert Release.objects.count() == 3


def test_a_member_may_read_a_release_but_not_roll_it_back(member, file):
    console, path = (
        console_of(member("MEMBER")),
        f"/console/releases/{file.versions.get(number=2).release_id}/",
    )

    assert 'data-opens="roll-back"' not in console.get(path).text
    assert console.post(f"{path}roll-back/").status_code == 403


def test_a_long_file_is_a_marked_preview_with_all_of_it_on_demand(owner, deploy):
    deploy(workflow("LONG", "A line of instructions.\n" * 8000 + "TAIL"))
    file, console = BrainFile.objects.get(path="workflows/long.md"), console_of(owner)

    for path in (f"files/{file.id}/", f"releases/{Release.objects.get().id}/", "workflows/LONG/"):
        page = console.get(f"/console/{path}")
        assert (len(page.content) < 100_000, "only the start" in page.text) == (True, True)
    assert "TAIL" in console.get(f"/console/versions/{file.versions.get().id}/text/").text


@pytest.mark.parametrize(
    ("role", "later", "reason"),
    [
        ("MANAGER", [workflow("HELP", "Be curt.")], ""),
        ("MANAGER", [workflow("HELP", "Be curt."), workflow("HELP", "Be kind.")], "already live"),
        ("MANAGER", [workflow("HELP", "Be kind.", tools=["list_users"])], "needs an admin"),
        ("ADMIN", [workflow("HELP", "Be kind.", tools=["list_users"])], ""),
        ("ADMIN", [workflow("OTHER")], "No manifest lists"),
    ],
)
def test_restoring_is_offered_only_where_it_works_and_otherwise_the_page_says_why(
    member, deploy, role, later, reason
):
    for files in (workflow("HELP", "Be kind."), *later):
        deploy(files)
    first = BrainFile.objects.get(path="workflows/help.md").versions.get(number=1)
    console = console_of(member(role))

    page = console.get(f"/console/files/{first.file_id}/?version=1").text
    answer = console.post(f"/console/versions/{first.id}/restore/", follow=True).text

    assert ("Restore this version" in page) == ("is live again" in answer) == (not reason)
    assert reason in page
