"""Which model each workflow gets, and where that is written."""

import os
from collections.abc import Mapping

from brains import LoadedBrain
from brains.manifest import MANIFEST_PATHS

DEFAULT_MODEL = "anthropic/claude-sonnet-5-6"
OVERRIDE = "DEFAULT_LLM_MODEL"


def model_for(written: str | None, variables: Mapping[str, str]) -> str:
    return _override(variables) or written or DEFAULT_MODEL


def chosen_models(loaded: LoadedBrain, variables: Mapping[str, str]) -> dict[tuple[str, int], str]:
    """The models that the brain will call, by the path and line at which to change each."""
    chosen = {}
    manifest = next(path for path in MANIFEST_PATHS if path in loaded.documents)
    for workflow in loaded.definition.workflows.values():
        if not workflow.calls_model:
            continue
        path, key = workflow.path, "model"
        if workflow.model and not loaded.documents[path].data.get(key):
            path, key = manifest, "llm-model"
        place = (".env", 1) if _override(variables) else (path, loaded.documents[path].line_of(key))
        chosen[place] = model_for(workflow.model, variables)
    return chosen


def _override(variables: Mapping[str, str]) -> str | None:
    return os.environ.get(OVERRIDE) or variables.get(OVERRIDE)
