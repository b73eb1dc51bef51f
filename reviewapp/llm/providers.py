"""The providers that the settings page offers. Any other that litellm knows works by its prefix."""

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
