"""What a form of five fields costs an MCP client, by screenshots and by names. The clients are scripts.

python -m benchmarks.mcp_tokens

Text counts as a token for four characters, and an image as one for 750 pixels, which is Anthropic's rule. Each call and
its result count once. The tools' descriptions are the same either way, and are left out.
"""

import asyncio
import json
from collections.abc import Iterator

from deskhand import Sandbox
from tests.mcp_server.clients import serving
from tests.support.apps import open_app

VALUES = {"Customer": "Ann Lee", "Street": "4 Mill Lane", "Town": "Leeds", "Phone": "0113 4960", "Item": "Hinges"}
Calls = Iterator[tuple[str, dict]]


def by_screenshots() -> Calls:
    """With no click that Tab can save."""
    yield from (("screenshot", {}), ("click", {"x": 300, "y": 80}))
    for number, value in enumerate(VALUES.values(), 1):
        yield "type", {"text": value + "\t" * (number < len(VALUES))}
    yield "click", {"x": 385, "y": 224}


def by_names() -> Calls:
    yield "read_screen", {}
    yield from (("fill", {"target": label, "text": value, "image": False}) for label, value in VALUES.items())
    yield "click", {"target": "Save", "expect": "Saved", "image": False}


def by_one_batch() -> Calls:
    first, *rest = by_names()
    steps = [{"command": tool} | {key: given[key] for key in given.keys() - {"image"}} for tool, given in rest]
    yield from (first, ("batch", {"steps": steps, "image": False}))


async def main() -> None:
    with Sandbox((1280, 800), launcher=False) as box:
        for way in (by_screenshots, by_names, by_one_batch):
            tokens = 0.0
            with open_app(box, "qt", f"for each in {list(VALUES)}: field(each)") as app:
                async with serving(box.address, password=box.password) as call:
                    for tool, arguments in way():
                        said, *images = (await call.client.call_tool(tool, arguments)).content
                        size = json.loads(said.text) if images else {"width": 0, "height": 0}
                        tokens += (
                            len(tool + json.dumps(arguments) + said.text) / 4 + size["width"] * size["height"] / 750
                        )
            print(f"{way.__name__}: {tokens:,.0f} tokens, {'saved' if app.saved == [VALUES] else 'NOT SAVED'}")


asyncio.run(main())
