"""From a tool call to an operation."""

import asyncio
import contextlib
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError
from mcp_types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    EmptyResult,
    ListToolsResult,
    SetLevelRequestParams,
)
from pydantic import AliasChoices, Field, ValidationError

import deskhand
from deskhand.api.reusing_job import task_job
from deskhand.api.setup import Setup
from deskhand.control.commands import Params
from deskhand.core.actions import explain
from deskhand.core.documents import suggest
from deskhand.core.errors import DeskhandError, UsageError
from deskhand.core.paths import user_folder
from deskhand.safety.credentials import Destination
from deskhand.servers.mcp import replies
from deskhand.servers.mcp.client_desktop import ClientDesktop
from deskhand.servers.mcp.desktops import NONE_ON_OFFER, Desktops
from deskhand.servers.mcp.follow import CALL_SECONDS, Call, OpenCalls, Reply, status
from deskhand.servers.mcp.operations import Operation, Operations
from deskhand.servers.mcp.routines import OfferedRoutines
from deskhand.servers.mcp.saving import ClientLog
from deskhand.servers.mcp.tasks import enqueue
from deskhand.servers.mcp.tools import DESKTOP_TOOLS, INSTRUCTIONS, TASK_TOOLS, routine_tool
from deskhand.settings import NO_TIME_LIMIT, Options, Positive, Settings, load_settings

MOST_CLIENTS = 100
_TOOLS = {tool.name: tool for tool in (*TASK_TOOLS, *DESKTOP_TOOLS)}


class _OnDesktop(Params):
    desktop: str | None = Field(None, validation_alias=AliasChoices("desktop", "hostname"))


class _Task(_OnDesktop):
    task: str
    reuse: bool | None = None
    step_limit: int | None = Field(None, ge=1, le=10**6)
    timeout: Positive | None = None


class _Routine(_OnDesktop):
    routine: str | None = None
    params: dict[str, str | int | float | bool] = Field(default_factory=dict)
    steps: list[Any] | None = None


class _Saving(Params):
    name: str
    params: dict[str, str | int | float] = Field(default_factory=dict)
    description: str = Field("", max_length=2000)


class _About(Params):
    task_id: str = Field(validation_alias=AliasChoices("task_id", "run_id"))
    wait: float = Field(10, ge=0)


P = TypeVar("P", bound=Params)


class DeskhandServer:
    def __init__(
        self, options: Options, named: Sequence[str] = (), *, stored: bool = True, routines: Path | None = None
    ) -> None:
        """Needs no key and contacts no desktop. `named` defaults to the desktop in the user's settings, if any."""
        settings = load_settings(options)
        self.env = settings["env"]
        self._caps: dict[str, float] = {
            name: settings[name] for name in ("step_limit", "timeout") if name in settings["chosen"]
        }
        named = named or ([settings["desktop"]] if isinstance(settings["desktop"], str) else [])
        # Each run gets its own desktop in place of this one, which only spares `Setup` from looking for a default.
        standing: Settings = {"desktop": "sandbox", "wait_for_person": True, "runs_dir": _runs_dir(settings)}
        self._setup = Setup.of(settings | standing)
        self._desktops = Desktops(self._setup, named, stored=stored)
        self._routines, self._operations, self._calls = OfferedRoutines(routines), Operations(), OpenCalls()
        self._in_use: dict[Destination, ClientDesktop] = {}
        self._quiet: set[str | None] = set()
        self._logs: dict[str | None, ClientLog] = {}
        self.mcp: Server[Any] = Server(
            "deskhand",
            title="Deskhand",
            version=deskhand.__version__,  # type: ignore[attr-defined]
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        self.mcp.add_request_handler("logging/setLevel", SetLevelRequestParams, self._set_level)

    async def advice(self) -> str | None:
        """Return what the operator has yet to do before a client can work."""
        return None if (await self._desktops.offered())[0] else NONE_ON_OFFER

    async def close(self) -> None:
        """Stop all input, finish every record, and remove the sandbox."""
        try:
            await self._operations.close("The server stopped.")
            await asyncio.gather(*(each.close() for each in self._in_use.values()))
        finally:
            await self._desktops.close()

    async def _list_tools(self, _context: object, _params: object) -> ListToolsResult:
        offered = await asyncio.to_thread(self._routines.tools, _TOOLS)
        return ListToolsResult(tools=[*_TOOLS.values(), *(routine_tool(*each) for each in offered.items())])

    async def _set_level(self, context: ServerRequestContext, params: SetLevelRequestParams) -> EmptyResult:
        (self._quiet.discard if params.level in ("debug", "info") else self._quiet.add)(_connection(context))
        return EmptyResult()

    async def _call_tool(self, context: ServerRequestContext, params: CallToolRequestParams) -> Reply:
        name = params.name
        routine = None if name in _TOOLS else (await asyncio.to_thread(self._routines.tools, _TOOLS)).get(name)
        if name not in _TOOLS and not routine:
            raise MCPError(INVALID_PARAMS, f"There is no tool {name[:60]!r}. {suggest(name[:60], _TOOLS)}")
        # Models held to a strict schema write null for whatever they leave out.
        arguments = {key: value for key, value in (params.arguments or {}).items() if value is not None}
        if routine and routine.path:
            where = (
                {}
                if "desktop" in routine.params or "desktop" not in arguments
                else {"desktop": arguments.pop("desktop")}
            )
            name, arguments = "play_routine", {"routine": routine.path.name, "params": arguments, **where}
        try:
            log = self._log_of(context)
            begun = self._calls.redeem(params) if params.request_state else await self._begin(name, arguments, log)
            if name == "save_routine":
                with contextlib.suppress(MCPError):
                    await context.session.send_tool_list_changed()
            if isinstance(begun, CallToolResult):
                return begun
            reply = await self._calls.follow(context, begun, logs=_connection(context) not in self._quiet)
        except DeskhandError as error:
            return replies.failure(str(error))
        if _TOOLS[name] in DESKTOP_TOOLS and begun.operation.task.done():
            self._operations.forget(begun.operation)  # nobody has its id, and it holds an image
        return reply

    def _log_of(self, context: ServerRequestContext) -> ClientLog:
        """Return the log of the calling client. Only the latest clients are remembered."""
        log = self._logs.pop(client := _connection(context), None) or ClientLog()
        self._logs = dict([*self._logs.items()][-MOST_CLIENTS:]) | {client: log}
        return log

    async def _begin(self, name: str, arguments: dict[str, Any], log: ClientLog) -> Call | CallToolResult:
        match name:
            case "save_routine":
                saving = _parse(_Saving, name, arguments)
                values, folder = {key: str(value) for key, value in saving.params.items()}, self._routines.folder
                return replies.data(
                    await asyncio.to_thread(log.save, folder, saving.name, values, saving.description, self._setup)
                )
            case "list_desktops":
                _parse(Params, name, arguments)
                return await self._list_desktops()
            case "execute_vnc_task":
                return Call(await self._start_task(_parse(_Task, name, arguments)), math.inf)
            case "start_task":
                operation = await self._start_task(_parse(_Task, name, arguments))
                await asyncio.sleep(0)  # on a free desktop, the run begins at once and has an id to report
                return operation.result() if operation.task.done() else status(operation)
            case "task_status":
                about = _parse(_About, name, arguments)
                return Call(self._operations.find(about.task_id), min(about.wait, CALL_SECONDS), owns=False)
            case "cancel_task":
                operation = self._operations.find(_parse(_About, name, arguments).task_id)
                operation.cancel("The client cancelled it.")
                await asyncio.wait([operation.task])
                return operation.result()
            case "play_routine":
                given = _parse(_Routine, name, arguments)
                target = await self._desktops.find(given.desktop)
                make = partial(self._routines.job, given.routine, given.steps, given.params)
                timeout = self._caps.get("timeout", NO_TIME_LIMIT)
                return Call(await enqueue(self._operations, self._desktops, target, make, timeout=timeout))
        where: dict[str, object] = {key: arguments.pop(key) for key in ("desktop", "hostname") if key in arguments}
        target = await self._desktops.find(_parse(_OnDesktop, name, where).desktop)
        if missing := set(_TOOLS[name].input_schema["required"]) - arguments.keys():
            raise UsageError(f"{name} needs {' and '.join(sorted(missing))}.")
        return Call(
            self._operations.begin(target.name, partial(self._client_desktop(target).call, name, arguments, log))
        )

    def _client_desktop(self, target: Destination) -> ClientDesktop:
        """Return the tools' state for a desktop.

        One for all of a desktop's names, or a click under one would not be checked against another's screenshot.
        """
        if (nameless := replace(target, name="")) not in self._in_use:
            self._in_use[nameless] = ClientDesktop(target, self._desktops)
        return self._in_use[nameless]

    async def _start_task(self, given: _Task) -> Operation:
        """Queue a task. A limit that the operator has set is the default, and also the most that a client gets."""
        target = await self._desktops.find(given.desktop)
        asked = given.model_dump(include={"step_limit", "timeout"}, exclude_none=True)
        limits = {name: min(value, self._caps.get(name, value)) for name, value in asked.items()}
        return await enqueue(
            self._operations,
            self._desktops,
            target,
            partial(task_job, given.task),
            **limits,
            **given.model_dump(include={"reuse"}, exclude_none=True),
        )

    async def _list_desktops(self) -> CallToolResult:
        targets, default = await self._desktops.offered()
        desktops = [
            {"name": each.name, "default": each == default, "tasks": [op.id for op in self._desktops.lease(each).queue]}
            for each in targets
        ]
        routines = await asyncio.to_thread(self._routines.describe)
        found = {"desktops": desktops, "routines": routines, "secrets": [*self._setup.secrets.names]}
        return replies.data(found if desktops else {**found, "message": NONE_ON_OFFER})


def _parse(kind: type[P], tool: str, arguments: Mapping[str, object]) -> P:
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        raise UsageError(f"Bad {tool}: {explain(error)[:500]}.") from None


def _connection(context: ServerRequestContext) -> str | None:
    """Return the connection's id: None on stdio, which has only one."""
    return context.request.headers.get("mcp-session-id") if context.request else None


def _runs_dir(settings: Settings) -> Path:
    """Return where runs are recorded.

    Absolute, for the person who must find it. Desktop clients start servers in folders such as `/`.
    """
    here = Path.cwd()
    if "runs_dir" in settings["chosen"] or (os.access(here, os.W_OK) and here != here.parent):
        return settings["runs_dir"].absolute()
    return user_folder("data", settings["env"]) / "runs"
