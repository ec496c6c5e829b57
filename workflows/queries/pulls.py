"""What a folder needs to catch up with the live brain, and what it has missed."""

from collections import defaultdict
from collections.abc import Mapping

from accounts.actor import Actor
from accounts.models import Brain
from brains.lock import LOCK_PATH, digest_of, write_lock
from workflows.models import FileVersion, Release, ReleaseCause
from workflows.queries.releases import live_definition


def export_brain(*, actor: Actor) -> dict[str, str]:
    """The live files, and the lock that lets a later deploy show it has seen them."""
    texts = live_definition(actor.own_brain).texts
    return {**texts, LOCK_PATH: write_lock(texts)} if texts else {}


def digests_of_versions(actor: Actor) -> dict[str, list[str]]:
    """By path. A folder that holds one of these texts loses nothing when a pull replaces it."""
    digests = defaultdict(list)
    for path, digest in FileVersion.objects.visible_to(actor).values_list("file__path", "digest"):
        digests[path].append(digest)
    return dict(digests)


def unseen_learning(
    brain: Brain, texts: Mapping[str, str], lock: Mapping[str, object]
) -> dict[str, Release]:
    """The files whose edits or rollbacks a folder with these texts would undo unawares.

    A folder has seen a version if it holds that text or was pulled with it. A forced deploy
    counts as having seen everything before it, and edits that end at the deployed text cancel out.
    """
    learned = FileVersion.objects.filter(brain=brain).exclude(release__cause=ReleaseCause.DEPLOY)
    versions = FileVersion.objects.filter(file__in=learned.values("file")).defer("text")
    unseen: dict[str, Release] = {}
    deployed: dict[str, str | None] = {}
    for version in versions.select_related("file", "release").order_by("number"):
        path = version.file.path
        if version.release.forced or version.digest in (
            digest_of(texts.get(path, "")),
            lock.get(path),
        ):
            unseen.pop(path, None)
        elif version.release.cause != ReleaseCause.DEPLOY:
            unseen[path] = version.release
        if version.release.cause == ReleaseCause.DEPLOY:
            deployed[path] = None if path in unseen else version.digest
        elif version.digest == deployed.get(path):
            unseen.pop(path, None)
    return dict(sorted(unseen.items()))
