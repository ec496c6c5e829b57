"""The one validation that every deploy, edit and rollback goes through."""

from collections.abc import Collection, Mapping

from brains.advice import advice_for
from brains.loading import LoadedBrain, load_brain
from brains.problems import InvalidBrain
from brains.references import check_references


def check_brain(files: Mapping[str, str], system_tools: Collection[str]) -> LoadedBrain:
    """Load the brain, or raise with every error that it has."""
    loaded = load_brain(files)
    check_references(loaded, system_tools)
    if loaded.errors:
        raise InvalidBrain(loaded.errors)
    loaded.warnings += advice_for(loaded)
    return loaded
