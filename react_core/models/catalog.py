"""The model back ends. A new one is a class that fulfils `Model` (base.py), and a line here."""

from dataclasses import dataclass

from react_core.common.language import N_


@dataclass(frozen=True)
class Backend:
    title: str
    model_class: str
    """As `module:Class`, within this package. It is imported on first use, and called with a ModelSpec."""
    models: tuple[str, ...]
    """The names to offer. The first is the default."""
    prefixes: tuple[str, ...] = ()
    """A model whose name starts with one of these belongs here."""
    url: str | None = None
    """Of a service that needs a key, which `keys.key_for` finds in NAME_API_KEY or as it was typed into the app."""


BACKENDS = {
    "anthropic": Backend(
        "Anthropic",  # not translated
        "anthropic_api:AnthropicModel",
        ("claude-haiku-4-5-20251001", "claude-haiku-5-5", "claude-sonnet-4-6", "claude-sonnet-5-5", "claude-opus-5-5"),
        prefixes=("claude",),
        url="https://api.anthropic.com",
    ),
    "openai": Backend(
        "OpenAI",
        "openai_api:OpenAIModel",
        ("gpt-6-luna", "gpt-6.1-terra"),
        prefixes=("gpt-",),
        url="https://api.openai.com/v1",
    ),
    # local/files.py lists its models.
    "local": Backend(N_("On this computer"), "local.model:LocalModel", (), prefixes=("smollm", "huggingfacetb/")),
}
