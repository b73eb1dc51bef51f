"""Where a call goes, and which key goes with it."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from reviewapp.llm.library import load_litellm
from reviewapp.llm.providers import PROVIDERS, key_in_environment
from reviewapp.llm.values import Endpoint, ModelFailed

OLLAMA = "ollama_chat"
# Given no key, litellm sends the one in the environment, whatever the address.
NO_KEY = "no-key"

_OLLAMA_ADDRESS = "http://localhost:11434"
_KEYED = {provider.name: provider for provider in PROVIDERS if provider.key_variable}
# At a custom address any other prefix is part of the name, as in "Qwen/Qwen3-8B".
_PROTOCOLS = {*_KEYED, "azure_ai", "hosted_vllm", "litellm_proxy", "lm_studio"}


@dataclass(frozen=True)
class Route:
    provider: str
    name: str
    address: str  # Empty for the provider's own.
    key: str = field(repr=False)  # Empty leaves litellm to find the provider's credentials.

    @property
    def model(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def is_listed(self) -> bool:
        """Whether published prices and sizes apply: elsewhere, "gpt-4o" could be anything."""
        return not self.address or self.provider == "azure"


def route_to(endpoint: Endpoint) -> Route:
    model, address, key = (
        part.strip() for part in (endpoint.model, endpoint.api_base, endpoint.api_key)
    )
    _check(model, address, key)
    # People often paste the whole URL from a server's example.
    address = address.rstrip("/").removesuffix("/chat/completions")
    prefix, _, name = model.partition("/")
    if name and prefix in ("ollama", OLLAMA):
        return _to_ollama(name, address, key)
    if name and prefix == "azure":
        return _to_azure(name, address, key)
    if not address:
        return _to_provider(model, key)
    if name and prefix == "anthropic":
        # litellm adds /v1/messages itself.
        address = address.removesuffix("/messages").removesuffix("/v1")
    if name and prefix in _PROTOCOLS:
        return Route(prefix, name, address, key or NO_KEY)
    return Route("openai", model, address, key or NO_KEY)


def require_key(route: Route) -> None:
    """Stop before the document is sent to a provider that is sure to refuse it."""
    if not route.key and (provider := _KEYED.get(route.provider)):
        raise ModelFailed(
            f"Stet has no key for {provider.label}. Enter one in the reviewer's settings, or set "
            f"{provider.key_variable}{' and AZURE_API_BASE' if route.provider == 'azure' else ''} "
            "and start Stet again."
        )


def _check(model: str, address: str, key: str) -> None:
    if not model:
        raise ModelFailed("This reviewer names no model. Enter one in the reviewer's settings.")
    if address and not _is_web_address(address):
        raise ModelFailed(
            "The reviewer's address is not a web address. It should start with http:// or "
            "https://, as in http://localhost:8080/v1."
        )
    if not (key.isascii() and key.isprintable()):
        raise ModelFailed(
            "The key has a line break or another character that keys never have. Copy it again "
            "from the provider and enter it in the reviewer's settings."
        )


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _to_ollama(name: str, address: str, key: str) -> Route:
    if not address:
        address = os.environ.get("OLLAMA_API_BASE") or _OLLAMA_ADDRESS
        key = key or os.environ.get("OLLAMA_API_KEY", "")
    # litellm's plain "ollama" route reports a cut-off reply as complete.
    return Route(OLLAMA, name, address.removesuffix("/v1"), key or NO_KEY)


def _to_azure(name: str, address: str, key: str) -> Route:
    # Anyone can have an Azure address, so the environment's key goes only to the environment's.
    own_address = os.environ.get("AZURE_API_BASE", "").rstrip("/")
    if not (address or own_address):
        raise ModelFailed(
            "Azure needs the address of your resource. Enter it in the reviewer's settings, or "
            "set AZURE_API_BASE and start Stet again."
        )
    if address in ("", own_address):
        return Route("azure", name, own_address, key or key_in_environment("azure"))
    return Route("azure", name, address, key)


def _to_provider(model: str, key: str) -> Route:
    litellm = load_litellm()
    try:
        name, provider, _, _ = litellm.get_llm_provider(model)
    except litellm.BadRequestError:
        raise ModelFailed(
            f"Stet can't tell which provider has the model “{model}”. Put the provider first, as "
            f"in {PROVIDERS[0].example_model}, or give the address of the server that runs it."
        ) from None
    return Route(provider, name, "", key or key_in_environment(provider))
