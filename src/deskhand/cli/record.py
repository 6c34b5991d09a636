"""`deskhand record`."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.learn import Output, show, show_progress
from deskhand.cli.output import tell
from deskhand.core.errors import UsageError
from deskhand.core.paths import require_writable

if TYPE_CHECKING:
    from deskhand.learning.recorded import RecordedInput
    from deskhand.learning.recording import Typed


def record(
    *,
    output: Output,
    desktop: str = "local",
    description: str = "",
    params: Annotated[list[str] | None, Parameter(name="--param")] = None,
    secrets: Annotated[list[str] | None, Parameter(name="--secret")] = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> None:
    """Make a routine from your own clicks and keys. Press the Pause key, or Ctrl-C here, to finish.

    Parameters
    ----------
    desktop
        local (the X11 display that DISPLAY names) or sandbox.
    description
        What the routine does, in plain words.
    params
        NAME=VALUE, for a value that you will type or click. You are asked about any other that you type.
    secrets
        The name of a secret that you will type, with its value in DESKHAND_SECRET_NAME or the keyring.
    """
    from deskhand.api.learning import save_learned
    from deskhand.core.environment import environment
    from deskhand.learning import learner, recording
    from deskhand.learning.recorded import Snapshots
    from deskhand.safety.secrets import Secrets
    from deskhand.screen.reader import ScreenReader
    from deskhand.settings import load_settings
    from deskhand.vision import onnx

    onnx.require("Recording a routine")
    env, values, snapshots = (
        environment(),
        flags.pairs(params, "--param"),
        Snapshots(ScreenReader(load_settings({})["recogniser"])),
    )
    learner.check_params(values)
    require_writable(output)
    known = Secrets.load(secrets or (), env)
    inputs = recording.with_secrets(asyncio.run(_watch(desktop, env)), known)
    tell("Reading the screens...", "dim")
    typed = [each for each in recording.typed_values(inputs, snapshots) if not _is_settled(each.text, values)]
    chosen = Secrets(asyncio.run(_ask(typed, values)))
    learned = learner.study(
        recording.with_secrets(inputs, chosen),
        description,
        values,
        redact=lambda text: known.redact(chosen.redact(text)),
        snapshots=snapshots,
        insist=False,
        progress=show_progress,
    )
    save_learned(learned, output, env)
    show(learned, output, as_json)
    for name in chosen.names:
        tell(f"Before you play it, put the secret in DESKHAND_SECRET_{name} or the keyring.")


async def _watch(address: str, env: Mapping[str, str]) -> "list[RecordedInput]":
    from deskhand.cli.running import on_signal
    from deskhand.desktops.connect import open_desktop
    from deskhand.desktops.sandbox import Sandbox
    from deskhand.learning import recording

    if address not in ("local", "sandbox") or (address == "local" and not env.get("DISPLAY")):
        raise UsageError(
            "Recording needs an X11 display in DISPLAY, or --desktop sandbox: VNC and RDP do not pass on what others "
            "do. To record any other desktop, use the Studio of `deskhand dashboard`."
        )
    stop = asyncio.Event()
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(on_signal(lambda _: stop.set()))
        if address == "sandbox":
            box = await stack.enter_async_context(Sandbox())
            await (await box.open()).close()
            env = box.env
            tell(f"Open a VNC viewer on {box.address}, with the password {box.password}")
        desktop = await open_desktop("local", env=env)
        stack.push_async_callback(desktop.close)
        return await recording.record(
            desktop, env, stop, lambda: tell("Recording. Press Pause, or Ctrl-C here.", "bold")
        )


async def _ask(typed: "Sequence[Typed]", values: dict[str, str]) -> dict[str, str]:
    """Ask what each typed text is, add to `values`, and return the secrets.

    With nobody to ask, what the screen hid becomes a secret.
    """
    from deskhand.cli.ask import Keyboard, discard_typeahead
    from deskhand.core.text import one_line
    from deskhand.learning.wording import parameter_name

    keyboard, secrets = Keyboard(), dict[str, str]()
    discard_typeahead()
    for each in typed:
        default = "s" if each.hidden else "k"
        what = "something hidden" if each.hidden else repr(one_line(each.text, 60))
        tell(f"You typed {what}" + (f' into "{one_line(each.caption)}".' if each.caption else "."))
        answer = ""
        while answer not in ("k", "p", "s"):
            answer = (await keyboard.ask(f"[k]eep it, or make it a [p]arameter or a [s]ecret? [{default}]") or default)[
                0
            ].lower()
        if answer != "k":
            taken = [*values, *map(str.lower, secrets)]
            name = parameter_name(each.caption.encode("ascii", "ignore").decode(), taken)
            name = parameter_name(await keyboard.ask(f"Its name? [{name}]") or name, taken)
            if answer == "p":
                values[name] = each.text
            else:
                secrets[name.encode("ascii", "ignore").decode().upper() or f"SECRET_{len(secrets)}"] = each.text
    return secrets


def _is_settled(text: str, values: Mapping[str, str]) -> bool:
    from deskhand.routines.template import secret_names

    return bool(secret_names(text)) or any(value in text for value in values.values())
