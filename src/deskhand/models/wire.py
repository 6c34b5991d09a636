"""What all requests share: one kind of HTTP client, and careful reading of what comes back."""

import math
import os
import re
from collections.abc import Collection
from typing import Any

import httpx2

from deskhand.core.errors import UsageError
from deskhand.models.endpoint import Endpoint

Json = dict[str, Any]

# A model on a CPU may think for minutes. The run's own time limit cancels a call long before this does.
TIMEOUT = httpx2.Timeout(3600, connect=8)

NO_KEY = "none"
"""For a gateway that wants no key. Given no key at all, an SDK would look for one in the environment."""

DEEPEST = 40
CUT_OFF = "The reply was cut off at the output limit. Be brief."


def open_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """Return a client that follows no redirect, which would carry the key elsewhere, and no proxy to this machine."""
    # Read from the process, not from settings: a test that passes settings of its own must not be able to lift it.
    if os.environ.get("DESKHAND_LOOPBACK_ONLY") and (endpoint.url == endpoint.provider.url or not endpoint.on_loopback):
        raise UsageError(f"DESKHAND_LOOPBACK_ONLY is set, and {endpoint.address} is not a base URL given on loopback.")
    return httpx2.AsyncClient(timeout=TIMEOUT, follow_redirects=False, trust_env=not endpoint.on_loopback)


def body_of(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        return response.text


def can_go_back(value: object, depth: int = 0) -> bool:
    """Return whether an SDK could send this again: not NaN, half a surrogate pair or deep nesting."""
    if isinstance(value, dict | list):
        inside = [*value, *value.values()] if isinstance(value, dict) else value
        return depth < DEEPEST and all(can_go_back(each, depth + 1) for each in inside)
    if isinstance(value, str):
        return not re.search("[\ud800-\udfff]", value)
    return not isinstance(value, float) or math.isfinite(value)


def object_of(properties: Json, optional: Collection[str] = ()) -> Json:
    """Return the JSON schema of an object with these properties and no others."""
    required = [name for name in properties if name not in optional]
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Json]:
    return [mapping(item) for item in value] if isinstance(value, list) else []


def count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 <= value < 1e12 else 0
