"""The providers that the settings page offers. Any other that litellm knows works by its prefix."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    name: str  # Its prefix in a model's name, except for "compatible", which has none.
    label: str
    key_variable: str  # Empty when it works without a key.
    example_model: str
    needs_address: bool


PROVIDERS = (
    Provider("openai", "OpenAI", "OPENAI_API_KEY", "openai/gpt-5", False),
    Provider("anthropic", "Anthropic", "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-4-5", False),
    Provider("gemini", "Google Gemini", "GEMINI_API_KEY", "gemini/gemini-2.5-pro", False),
    Provider("mistral", "Mistral", "MISTRAL_API_KEY", "mistral/mistral-large-latest", False),
    Provider("openrouter", "OpenRouter", "OPENROUTER_API_KEY", "openrouter/openai/gpt-5", False),
    Provider("azure", "Azure OpenAI", "AZURE_API_KEY", "azure/your-deployment", True),
    Provider("ollama", "Ollama", "", "ollama/llama3.1", False),
    Provider("compatible", "Any OpenAI-compatible address", "", "your-model", True),
)
# Names that the providers' own tools use as well.
_OTHER_KEY_VARIABLES = {"gemini": "GOOGLE_API_KEY", "azure": "AZURE_OPENAI_API_KEY"}


def from_environment() -> tuple[Provider, ...]:
    """The providers whose key is set, so that they can be offered with nothing to enter."""
    return tuple(provider for provider in PROVIDERS if key_in_environment(provider.name))


def key_variables(name: str) -> tuple[str, ...]:
    usual = (provider.key_variable for provider in PROVIDERS if provider.name == name)
    return tuple(filter(None, (*usual, _OTHER_KEY_VARIABLES.get(name))))


def key_in_environment(name: str) -> str:
    keys = (os.environ.get(variable, "").strip() for variable in key_variables(name))
    return next(filter(None, keys), "")
