"""What a brain was at each release."""

from functools import lru_cache
from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.models import Brain
from brains import BrainDefinition, load_brain
from workflows.models import FileVersion, Release


@lru_cache(maxsize=128)
def definition_of(release_id: UUID | None) -> BrainDefinition:
    """Cached for good, because a release never changes. No release is an empty brain."""
    if release_id is None:
        return BrainDefinition()
    release = Release.objects.get(id=release_id)
    versions = FileVersion.objects.filter(
        Q(replaced_in=None) | Q(replaced_in__gt=release.number),
        brain=release.brain_id,
        release__number__lte=release.number,
    )
    return load_brain(dict(versions.exclude(text="").values_list("file__path", "text"))).definition


def live_definition(brain: Brain) -> BrainDefinition:
    """The brain as it is now, however long ago `brain` was read."""
    return definition_of(Brain.objects.values_list("release_id", flat=True).get(id=brain.id))


def releases_visible_to(actor: Actor) -> QuerySet[Release]:
    return Release.objects.visible_to(actor).order_by("-created_at", "-id")
