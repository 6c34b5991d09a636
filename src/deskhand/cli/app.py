"""The `deskhand` command. Each subcommand is imported only when it is used, so that --help answers at once."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

import deskhand
from deskhand.core.errors import DeskhandError, UsageError

COMMANDS = {
    "demo": ("demo:demo", "Watch a small local model do a task in a real application."),
    "run": ("run:run", "Give a task to a model."),
    "resume": ("run:resume", "Continue a run after a crash, an interrupt or a limit."),
    "learn": ("learn:learn", "Turn a successful run into a routine."),
    "record": ("record:record", "Make a routine from your own clicks and keys."),
    "play": ("play:play", "Repeat a routine, with no model."),
    "routines": ("routines:app", "List, show and forget the routines that `run --reuse` has kept."),
    "inspect": ("inspect:inspect", "Show what Deskhand sees on a desktop or in an image."),
    "dashboard": ("dashboard:dashboard", "Watch, steer and review runs in a browser."),
    "runs": ("runs:app", "List and show runs, and answer one that is waiting."),
    "memory": ("memory:app", "List what past runs taught, add notes, forget, import and export."),
    "mcp": ("mcp:mcp", "Serve MCP, on standard input and output or over HTTP."),
    "rpc": ("rpc:rpc", "Serve JSON-RPC on standard input and output."),
    "fleet": ("fleet:app", "Queue work for many desktops, and run the workers that do it."),
    "sandbox": ("sandbox:sandbox", "Keep a private desktop open."),
    "credentials": ("credentials:app", "Store desktops and their passwords by name."),
    "providers": ("providers:app", "Show which model providers are ready, and check one."),
    "doctor": ("doctor:doctor", "Say what works on this machine, and how to mend what does not."),
}

app = App(
    name="deskhand",
    help="Work a desktop from its pixels: a VNC or RDP server, this display, or a private sandbox.",
    help_format="plaintext",
    version=lambda: deskhand.__version__,  # type: ignore[attr-defined]
    default_parameter=Parameter(negative=(), show_default=False),
)
for _order, (_name, (_target, _help)) in enumerate(COMMANDS.items()):
    app.command(f"deskhand.cli.{_target}", name=_name, help=_help, sort_key=_order)
app.register_install_completion_command(add_to_startup=True, help="Set up tab completion for your shell.")


def main(arguments: Sequence[str] | None = None, command: App = app) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    verbose = "-v" in arguments or "--verbose" in arguments
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a screen's text may not fit the terminal's encoding
            stream.reconfigure(errors="backslashreplace")
    # Or the threads of NumPy's BLAS spin for a tenth of a second after it is imported, on a core that reading needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if verbose:
        _log_errors_in_full()
    try:
        status = command(arguments, exit_on_error=False, print_error=False, result_action="return_value")
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except (CycloptsError, DeskhandError, OSError) as error:
        _report(str(error), "--json" in arguments)
        status = 2 if isinstance(error, CycloptsError | UsageError) else 1
    sys.exit(status if isinstance(status, int) else 0)


def _report(message: str, as_json: bool) -> None:
    from deskhand.cli.output import print_json, tell

    tell(f"Error: {message}", "red")
    if as_json:
        print_json({"success": False, "status": "error", "error": message})


def _log_errors_in_full() -> None:
    import logging

    logger = logging.getLogger("deskhand")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.DEBUG)
