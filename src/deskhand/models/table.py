"""Every provider in one table. A new OpenAI-compatible provider is one more row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Api = Literal["anthropic", "responses", "gemini", "chat", "embedded"]


@dataclass(frozen=True)
class Provider:
    name: str
    api: Api
    url: str
    """Empty where there is no address that suits everybody."""
    model: str
    """The default. Empty where the server, or the embedded runtime, decides."""
    keys: tuple[str, ...] = ()
    """The environment variables that may hold its key."""
    hosted: bool = True
    """A hosted provider needs a key, and is chosen when its key is set and no provider is named."""
    images: int = 8
    """How many images one request may hold."""
    schemas: bool = True
    """Whether it can hold a reply to a JSON schema."""
    start: str = ""
    """How to start its server."""

    def key_name(self, env: Mapping[str, str]) -> str | None:
        return next((name for name in self.keys if env.get(name, "").strip()), None)


_ROWS = (
    Provider("anthropic", "anthropic", "https://api.anthropic.com", "claude-sonnet-5-6", ("ANTHROPIC_API_KEY",)),
    Provider("openai", "responses", "https://api.openai.com/v1", "gpt-6.2-sol", ("OPENAI_API_KEY",)),
    Provider("gemini", "gemini", "https://generativelanguage.googleapis.com", "gemini-3.8-flash",
             ("GEMINI_API_KEY", "GOOGLE_API_KEY")),
    Provider("azure", "responses", "", "gpt-5.4", ("AZURE_OPENAI_API_KEY", "AZURE_API_KEY")),
    Provider("groq", "chat", "https://api.groq.com/openai/v1", "qwen/qwen3.8-27b", ("GROQ_API_KEY",), images=3),
    Provider("mistral", "chat", "https://api.mistral.ai/v1", "mistral-small-latest", ("MISTRAL_API_KEY",)),
    Provider("together", "chat", "https://api.together.ai/v1", "Qwen/Qwen3.5-9B", ("TOGETHER_API_KEY",)),
    Provider("deepseek", "chat", "https://api.deepseek.com", "deepseek-flash", ("DEEPSEEK_API_KEY",), schemas=False),
    Provider("cohere", "chat", "https://api.cohere.ai/compatibility/v1", "command-a-plus-05-2026",
             ("COHERE_API_KEY", "CO_API_KEY")),
    Provider("ollama", "chat", "http://localhost:11434/v1", "qwen3-vl:8b-instruct", ("OLLAMA_API_KEY",),
             hosted=False, start="ollama serve"),
    Provider("lmstudio", "chat", "http://localhost:1234/v1", "qwen/qwen3-vl-4b", ("LMSTUDIO_API_KEY", "LM_API_TOKEN"),
             hosted=False, start="lms server start"),
    Provider("llamacpp", "chat", "http://localhost:8080/v1", "", ("LLAMACPP_API_KEY",), hosted=False,
             start="llama-server -m MODEL.gguf"),
    Provider("local", "embedded", "", "", hosted=False),
)  # fmt: skip

PROVIDERS = {provider.name: provider for provider in _ROWS}
