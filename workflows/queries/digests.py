"""Which texts of a brain's files the server still holds."""

from collections import defaultdict

from accounts.actor import Actor
from workflows.models import FileVersion


def digests_of_versions(actor: Actor) -> dict[str, list[str]]:
    """By path. A folder that holds one of these texts loses nothing when a pull replaces it."""
    digests = defaultdict(list)
    for path, digest in FileVersion.objects.visible_to(actor).values_list("file__path", "digest"):
        digests[path].append(digest)
    return dict(digests)
