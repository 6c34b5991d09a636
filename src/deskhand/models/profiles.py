"""What is known about a model from its name: which computer tool it has, and how it counts coordinates.

The rule is never inferred from the numbers in a reply. (688, 320) is a fine pixel and a fine grid point, and they are
different places.
"""

import re
from dataclasses import replace

from deskhand.models.endpoint import Endpoint
from deskhand.models.view import Framing

# Qwen2.5-VL and its offspring answer in pixels of the image after their own resize. One that already has sides of a
# multiple of 28, and fits the smallest pixel budget that servers use, is left alone.
_PATCHED = Framing(factor=28, area=950_000)
_THOUSANDTHS = Framing(grid=1000)

_FRAMINGS = (
    (r"ui.?tars.?1[._-]5|holo.?1|fara.?7b|gui.?owl.?(7|32)b|qwen.?2[._]?5.?vl", _PATCHED),
    (r"ui.?tars|holo.?[2-9]|(gui.?owl|fara).?1[._-]?5", _THOUSANDTHS),
    (r"qwen.?3.?vl|qwen.?3[._][5-9](?!b)|qwen[4-9](?![0-9b])", _THOUSANDTHS),
    (r"gemini", Framing(grid=999)),
)
_NATIVE = Framing(long=1440, short=810)

_CLAUDE_TOOLS = (
    (r"claude-3-5", "computer_20241022"),
    (r"claude-3|haiku-4|sonnet-4(?!-[6-9])|opus-4(?!-[5-9])", "computer_20250124"),
    (r"sonnet-4-6|opus-4-[567]", "computer_20251124"),
)
CLAUDE_TOOLSET = "computer_toolset_20260801"


def claude_tool(model: str) -> str:
    """Return the version of a model's computer tool. A Claude that we have not heard of is a new one."""
    return next((tool for name, tool in _CLAUDE_TOOLS if re.search(name, model.replace(".", "-"))), CLAUDE_TOOLSET)


def is_older_gemini(model: str) -> bool:
    """Return whether a model has only the browser environment, with `click_at` and its kin."""
    return bool(re.search(r"2\.5-computer-use|gemini-3(\.1)?-(flash|pro)-preview", model))


def has_native_tool(endpoint: Endpoint) -> bool:
    model = endpoint.model.lower()
    match endpoint.provider.api:
        case "anthropic":
            return True
        case "gemini":
            return is_older_gemini(model) or bool(re.search(r"computer-use|gemini-(3\.[5-9]|[4-9])", model))
        case "responses":
            if re.search(r"computer-use|gpt-(5\.[4-9]|[6-9])", model):
                return "5.4-nano" not in model
            # Azure's model is a deployment, which may be called anything.
            return endpoint.provider.name == "azure" and not re.search(r"gpt-?[345]|gpt-oss|^o\d", model)
        case _:
            return False


def native_framing(endpoint: Endpoint) -> Framing:
    match endpoint.provider.api:
        case "gemini":
            return replace(_NATIVE, grid=999, png_only=True)
        case "anthropic" if claude_tool(endpoint.model) != CLAUDE_TOOLSET:
            return replace(_NATIVE, edge=1568, area=1_150_000)
        case _:
            return _NATIVE


def json_framing(model: str, coordinates: str | None) -> Framing:
    framing = next((framing for name, framing in _FRAMINGS if re.search(name, model.lower())), Framing())
    if coordinates == "grid":
        return replace(framing, grid=framing.grid or 999)
    return replace(framing, grid=None) if coordinates == "pixels" else framing
