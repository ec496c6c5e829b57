"""Warning a deploy of models that their providers have retired, or will."""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from importlib.metadata import version
from typing import Any, get_args
from urllib.parse import quote

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache
from django.utils import timezone
from django.utils.module_loading import import_string

from brains import Problem
from engine.releases.deploy_report import DeployReport
from engine.releases.model_choices import OVERRIDE
from runner.failure import RunFailure
from runner.providers.endpoints import split_model

# Those whose profiles hold their announcements.
_PROVIDERS = {
    "anthropic": "pydantic_ai.providers.anthropic.AnthropicProvider",
    "openai": "pydantic_ai.providers.openai.OpenAIProvider",
}


@dataclass(frozen=True)
class Retirement:
    day: date | None
    replacement: str | None


def with_retirements(report: DeployReport) -> DeployReport:
    """Call it after the deploy's transaction: the first look at a model can take seconds."""
    retirements = {model: retirement_of(model) for model in set(report.models.values())}
    for (path, line), model in report.models.items():
        if retirement := retirements[model]:
            named = f"{OVERRIDE}, {model}," if path == ".env" else model
            instead = retirement.replacement or "a current model"
            message = f"{named} {_fate(retirement.day)}."
            report.warnings.append(Problem(path, line, message, f"Use {instead}."))
    report.warnings.sort()
    return report


def retirement_of(model: str) -> Retirement | None:
    try:
        provider, name = split_model(model)
    except RunFailure:
        return None
    fields = _remembered(provider, name) if provider in _PROVIDERS else None
    return Retirement(**fields) if fields else None


def _fate(day: date | None) -> str:
    if day is None:
        return "is to be retired by its provider"
    return f"{'was' if day <= timezone.now().date() else 'will be'} retired on {day}"


def _remembered(provider: str, name: str) -> dict[str, Any] | None:
    """A profile comes with its provider's whole SDK, so each is read once for each version."""
    look_up = partial(_look_up, provider, name)
    key = f"{version('pydantic-ai-slim')}:{version(provider)}:{quote(name, errors='replace')[:200]}"
    with suppress(OSError):  # The data folder may be read-only.
        cache = FileBasedCache(str(settings.DATA_FOLDER / "cache"), {"KEY_PREFIX": provider})
        fields: dict[str, Any] | None = cache.get_or_set(key, look_up, timeout=None)
        return fields
    return look_up()


def _look_up(provider: str, name: str) -> dict[str, Any] | None:
    profile_of = import_string(_PROVIDERS[provider]).model_profile
    notice = profile_of(name).get("deprecation")
    if not notice and provider == "openai":
        # OpenAI announces only the dated snapshots of some names. Such a name goes with its last.
        known = get_args(import_string("openai.types.ChatModel"))
        dated = [
            each for each in known if re.fullmatch(re.escape(name) + r"-\d{4}(-\d\d){2}", each)
        ]
        notice = dated and profile_of(max(dated)).get("deprecation")
    if not notice:
        return None
    replacement = notice.replacement and f"{provider}/{notice.replacement}"
    return asdict(Retirement(notice.retirement_date, replacement))
