"""Print what a release offers to programs, one promise a line, for `surface-VERSION.txt`.

It runs on the first release too, so it uses nothing that came later.
"""

import dataclasses
import inspect
import pkgutil
from importlib import import_module
from typing import Literal, Unpack, get_args, get_origin, get_overloads

from pydantic import BaseModel

import deskhand
import vnc_use
from deskhand.cli.app import app
from deskhand.control.commands import COMMANDS
from deskhand.servers import dashboard
from deskhand.servers.mcp.tools import DESKTOP_TOOLS, TASK_TOOLS
from deskhand.settings import STANDING

NEEDED = " (needed)"
"""Ends the line of an argument that has no default. A later release may drop this, but never add it."""


def arguments(name, function):
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(given):
        if each.kind == each.VAR_KEYWORD and get_origin(each.annotation) is Unpack:
            options = get_args(each.annotation)[0].__annotations__
            keys = ["Options"] + [key for key in options if key not in deskhand.Options.__annotations__]
            yield from (f"{name} takes {key}" for key in keys)
        elif each.kind != each.VAR_KEYWORD:
            at = f" at {place}" * (each.kind != each.KEYWORD_ONLY)
            default = f"={each.default!r}" if isinstance(each.default, str | int | float) and each.default else ""
            yield f"{name} takes {each.name}{default}{at}" + NEEDED * (each.default is each.empty)


def fields(name, model):
    for key, field in model.model_fields.items():
        yield f"{name} has {key}" + NEEDED * field.is_required()
        if get_origin(field.annotation) is Literal:
            yield from (f"{name} has {key}={choice!r}" for choice in get_args(field.annotation))


def python(name, thing):
    yield name
    if inspect.ismodule(thing):
        own = [key for key, each in vars(thing).items() if inspect.isclass(each) and each.__module__ == thing.__name__]
        for key in (key for key in getattr(thing, "__all__", own) if not key.startswith("_")):
            yield from python(f"{name}.{key}", getattr(thing, key))
    elif inspect.isfunction(thing) or inspect.ismethod(thing):
        yield from arguments(name, next(iter(get_overloads(thing)), thing))
    elif inspect.isclass(thing):
        ours = [base for base in thing.__mro__ if base.__module__.startswith(("deskhand", "vnc_use"))]
        yield from (f"{name} is a {base.__name__}" for base in ours if issubclass(base, Exception))
        yield from (f"{name} must define {key}{NEEDED}" for key in getattr(thing, "__abstractmethods__", ()))
        if issubclass(thing, BaseModel):
            yield from fields(name, thing)
        elif inspect.isfunction(thing.__init__) or dataclasses.is_dataclass(thing):
            yield from arguments(name, thing)
        for key in {key for base in ours for key in (*vars(base), *inspect.get_annotations(base))}:
            if not key.startswith(("_", "model_")):
                member = getattr(thing, key, None)
                yield from python(f"{name}.{key}", member if inspect.isroutine(member) else None)


def command_line(name, command):
    yield name
    collect = command.assemble_argument_collection
    for argument in collect(default_parameter=app.default_parameter) if command.default_command else ():
        if not argument.children:
            flags = [flag for flag in argument.names if flag[0] == "-" and not flag.startswith("--empty-")]
            yield from (f"{name} takes {flag}" + NEEDED * argument.required for flag in flags)
            yield from [f"{name} takes an argument at {argument.index}"] * (argument.index is not None)
    for key in (key for key in command if key[0] != "-"):
        yield from command_line(f"{name} {key}", command[key])


def promises():
    yield from python("deskhand", deskhand)
    yield from python("vnc_use", vnc_use)
    yield from command_line("$ deskhand", app)
    yield from (f"setting {name}" for name in STANDING)
    for name, command in COMMANDS.items():
        yield f"JSON-RPC {name}"
        yield from fields(f"JSON-RPC {name}", command)
    for tool in (*TASK_TOOLS, *DESKTOP_TOOLS):
        yield f"MCP {tool.name}"
        for key, schema in tool.input_schema["properties"].items():
            yield f"MCP {tool.name} takes {key}" + NEEDED * (key in tool.input_schema["required"])
            yield from (f"MCP {tool.name} takes {key}={choice!r}" for choice in schema.get("enum", ()))
    for module in pkgutil.walk_packages(dashboard.__path__, f"{dashboard.__name__}."):
        for route in getattr(import_module(module.name), "ROUTES", ()):
            yield from (f"{method} {route.path}" for method in getattr(route, "methods", ["WS"]) if method != "HEAD")


if __name__ == "__main__":
    print(*sorted(set(promises())), sep="\n")
