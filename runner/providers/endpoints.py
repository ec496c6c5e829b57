"""Which model a workflow gets, where it is served, and with whose key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.releases.model_choices import model_for
from runner.failure import RunFailure

PROVIDER_URLS = {
    "anthropic": "https://api.anthropic.com",
    "openai": "https://api.openai.com/v1",
    "xai": "https://api.x.ai/v1",
}
_ALIASES = {"claude": "anthropic", "": "anthropic"}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str = field(repr=False)
    key: str = field(repr=False)
    is_from_brain: bool

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def is_providers_own(self) -> bool:
        return self.url.rstrip("/") == PROVIDER_URLS[self.provider]

    @property
    def is_trusted(self) -> bool:
        return self.is_providers_own or not self.is_from_brain

    def setting(self, suffix: str) -> str:
        """Names one of this endpoint's variables, and where it lives, for an error message."""
        place = "the brain's .env" if self.is_from_brain else "the server's environment"
        return f"{self.provider.upper()}_{suffix} in {place}"


def endpoint_for(model: str | None, variables: Mapping[str, str]) -> Endpoint:
    provider, name = split_model(model_for(model, variables))
    key_name, url_name = f"{provider.upper()}_API_KEY", f"{provider.upper()}_BASE_URL"
    # Both from one place, or a brain could have the server's key sent to an address it chose.
    is_from_brain = bool(variables.get(key_name) or variables.get(url_name))
    source = variables if is_from_brain else os.environ
    endpoint = Endpoint(
        provider=provider,
        model=name,
        url=source.get(url_name, "").strip() or PROVIDER_URLS[provider],
        key=source.get(key_name, "").strip(),
        is_from_brain=is_from_brain,
    )
    may_be_keyless = provider == "openai" and not endpoint.is_providers_own
    if not endpoint.key and not may_be_keyless:
        remedy = (
            f"Put it beside {url_name} in the brain's .env and deploy again."
            if is_from_brain
            else "Add it to the brain's .env and deploy again, or to the server's environment."
        )
        raise RunFailure(f"{endpoint.name} needs {key_name}, which is not set. {remedy}")
    return endpoint


def server_keys() -> list[str]:
    return [os.environ.get(f"{provider.upper()}_API_KEY", "") for provider in PROVIDER_URLS]


def split_model(model: str) -> tuple[str, str]:
    *prefix, name = re.split(r"[/\\]", model.strip(), maxsplit=1)
    written = "".join(prefix).lower()
    provider = _ALIASES.get(written, written)
    if provider not in PROVIDER_URLS or not name:
        raise RunFailure(
            f"The model '{model}' is not one that Signalbox can call. Write anthropic/NAME, "
            "openai/NAME or xai/NAME. For any other server that speaks Chat Completions, "
            "write openai/NAME and set OPENAI_BASE_URL."
        )
    return provider, name
