"""Settle which provider, model, address and key a run uses.

A key is read only from its own provider's variables, and nothing here or below falls back on an SDK's own reading of
the environment. That is what keeps one provider's key from reaching another.
"""

import difflib
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit, urlunsplit

from deskhand.core.address import is_loopback
from deskhand.core.errors import UsageError
from deskhand.models.base import ModelSettings, Notify
from deskhand.models.table import PROVIDERS, Provider

UNNAMED = "(the server's model)"
"""What a run calls its model until the server has said. `deskhand resume` may hand it back as the model's name."""

_ALIASES = {"google": "gemini", "claude": "anthropic", "llama.cpp": "llamacpp", "azureopenai": "azure"}
_MAKERS = {r"\.gguf$": ["local"], "^claude-": ["anthropic"], r"^gpt-\d": ["openai", "azure"], "^gemini-": ["gemini"]}


@dataclass(frozen=True)
class Endpoint:
    provider: Provider
    model: str
    url: str
    key: str | None = field(default=None, repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def address(self) -> str:
        """The URL as it may be shown: without a password or a query."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def on_loopback(self) -> bool:
        return is_loopback(self.host)

    def route(self, path: str, *, root: bool = False) -> str:
        """Return the URL of `path` under the API's base or, with `root`, beside its `/v1`."""
        parts = urlsplit(self.url)
        return urlunsplit(parts._replace(path=(parts.path.removesuffix("/v1") if root else parts.path) + path))


def choose_provider(settings: ModelSettings, notify: Notify) -> Provider:
    if settings.provider:
        return provider_named(settings.provider)
    if settings.base_url:
        # An address says nothing about whose it is, so no hosted provider's key may be sent there.
        notify("No provider was named: taking --base-url as an OpenAI-compatible server (llamacpp).")
        return PROVIDERS["llamacpp"]
    if settings.api_key:
        raise UsageError("An API key was given without a provider. Say whose it is with --provider.")
    model = (settings.model or "").lower()
    makers = [PROVIDERS[name] for pattern, names in _MAKERS.items() if re.search(pattern, model) for name in names]
    for provider in makers or PROVIDERS.values():
        if provider.hosted and (key := provider.key_name(settings.env)):
            notify(f"Using {provider.name}, because {key} is set. Choose another with --provider.")
            return provider
    if makers and makers[0].hosted:
        return makers[0]  # so that the error names the key that is missing
    notify(f"Using the embedded model (local), because {'--model is a file' if makers else 'no API key is set'}.")
    return PROVIDERS["local"]


def provider_named(name: str) -> Provider:
    plain = name.strip().lower().replace("-", "").replace("_", "").replace(" ", "")
    if provider := PROVIDERS.get(_ALIASES.get(plain, plain)):
        return provider
    close = difflib.get_close_matches(plain[:40], PROVIDERS, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    raise UsageError(f"Unknown provider {name[:40]!r}.{hint} The providers are: {', '.join(PROVIDERS)}.")


def find_endpoint(provider: Provider, settings: ModelSettings) -> Endpoint:
    env, prefix = settings.env, provider.name.upper()
    key = (settings.api_key or env.get(provider.key_name(env) or "", "")).strip() or None
    if key and not (key.isascii() and key.isprintable()):
        raise UsageError(f"The API key for {provider.name} has a character that no key has. Copy it again.")
    url = settings.base_url or env.get(f"{prefix}_BASE_URL") or provider.url
    if provider.name == "azure":
        url = url or env.get("AZURE_OPENAI_ENDPOINT", "")
    if provider.hosted and not key and url in (provider.url, env.get("AZURE_OPENAI_ENDPOINT")):
        raise UsageError(f"{provider.name} needs an API key. Set {provider.keys[0]} in the environment or in .env.")
    if not url:
        raise UsageError("azure needs its address. Set AZURE_OPENAI_ENDPOINT, or give --base-url.")
    model = (settings.model or "").replace(UNNAMED, "") or env.get(f"{prefix}_MODEL") or provider.model
    return Endpoint(provider, model.strip(), _base(url.strip(), provider), key)


def _base(url: str, provider: Provider) -> str:
    """Return the API's base URL. People give a server's address with or without the API's own path."""
    try:
        parts = urlsplit(url if "://" in url else f"{'https' if provider.hosted else 'http'}://{url}")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise UsageError("The base URL must look like http://localhost:8080/v1 or https://HOST/PATH.")
    path = parts.path.rstrip("/")
    for route in ("/chat/completions", "/responses", "/messages"):
        path = path.removesuffix(route)
    if provider.api in ("anthropic", "gemini"):
        path = path.removesuffix("/v1").removesuffix("/v1beta")  # their SDKs add it
    elif provider.name == "azure" and re.fullmatch(r"(/openai(/deployments/.*)?)?", path):
        path, parts = "/openai/v1", parts._replace(query="")  # this API takes no dated version
    elif not path:
        path = urlsplit(provider.url).path if parts.hostname == urlsplit(provider.url).hostname else "/v1"
    return urlunsplit(parts._replace(path=path, fragment=""))
