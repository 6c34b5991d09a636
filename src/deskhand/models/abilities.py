"""Ask a local server which model it has loaded, and whether that model can see.

Each server has its own route for this, and many have none. No answer, or a strange one, is never an error: a model
that we know nothing about is taken to have vision.
"""

import asyncio
import re
from dataclasses import dataclass

from deskhand.models.base import Notify
from deskhand.models.chat import ChatClient
from deskhand.models.wire import mapping, mappings

PATIENCE = 5
LONGEST_LOAD = 300


@dataclass(frozen=True)
class Abilities:
    name: str = ""
    sees: bool = True


async def ask_abilities(client: ChatClient, notify: Notify) -> Abilities:
    # Until llama-server has loaded a model it will not name it, and the name decides how its coordinates are read.
    for second in range(LONGEST_LOAD):
        try:
            async with asyncio.timeout(PATIENCE):
                if abilities := await _ask(client):
                    return abilities
        except TimeoutError:
            break
        if not second:
            notify("Waiting for the server to load its model.")
        await asyncio.sleep(1)
    return Abilities()


async def _ask(client: ChatClient) -> Abilities | None:
    """Return what the server says of its model, or None while that is loading."""
    match client.endpoint.provider.name:
        case "llamacpp":
            return await _llama_server(client)
        case "ollama":
            return await _ollama(client, client.endpoint.model)
        case "lmstudio":
            return await _lm_studio(client)
        case _:
            return Abilities()


async def _llama_server(client: ChatClient) -> Abilities | None:
    """Ask llama-server, or whichever other server was given under its name."""
    endpoint = client.endpoint
    props = await client.look_up(endpoint.route("/props", root=True))
    if mapping(props.get("error")).get("message") == "Loading model":
        return None
    name = re.split(r"[/\\]", str(props.get("model_path") or ""))[-1]
    if name in ("", "none") and not endpoint.model:  # vLLM and others serve one model, but want it named
        listed = mappings((await client.look_up(endpoint.route("/models"))).get("data"))
        name = str(listed[0].get("id") or "") if len(listed) == 1 else ""
    if "modalities" not in props and "version" in await client.look_up(endpoint.route("/api/version", root=True)):
        return await _ollama(client, endpoint.model or name)
    return Abilities(name, sees=mapping(props.get("modalities")).get("vision") is not False)


async def _ollama(client: ChatClient, model: str) -> Abilities:
    """Ask Ollama whether the model sees. It drops the image silently, and a blind model then invents its clicks."""
    shown = await client.look_up(client.endpoint.route("/api/show", root=True), {"model": model})
    able = shown.get("capabilities")
    return Abilities(model, sees=not isinstance(able, list) or not able or "vision" in able)


async def _lm_studio(client: ChatClient) -> Abilities:
    endpoint = client.endpoint
    listed = mappings((await client.look_up(endpoint.route("/api/v0/models", root=True))).get("data"))
    return Abilities(sees=not any(row.get("id") == endpoint.model and row.get("type") == "llm" for row in listed))
