"""`deskhand demo`: the embedded model fills in a form in Zenity, and what Zenity prints is checked.

The model gets one sentence and the screen. The sentence does not say which value belongs in which field, nor which
button to press. The same sentence with other values is then played from the routine that `--reuse` has kept.
"""

import asyncio
import random
import shlex
import shutil
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Self

from deskhand.cli import flags
from deskhand.core.errors import DesktopError, UsageError, require_extra

if TYPE_CHECKING:
    from deskhand.api.run import Run
    from deskhand.core.events import Event
    from deskhand.core.outcomes import RunResult
    from deskhand.desktops.sandbox import Sandbox

SIZE = (800, 500)

_FIRST_NAMES = "Amara Bruno Chloe Daniel Elena Farid Grace Hugo Ingrid Jonas Keiko Lucas Maria Nadia Oscar Priya"
_LAST_NAMES = "Andersen Baker Costa Dubois Evans Fischer Garcia Haddad Ivanov Jensen Kowalski Larsen Moreau Novak"
_CITIES = "Athens Berlin Cairo Dublin Geneva Helsinki Lisbon Madrid Nairobi Oslo Prague Seoul Toronto Vienna"


@dataclass(frozen=True)
class Visitor:
    """A person for the form, made up on the spot."""

    name: str
    city: str
    badge: str

    @classmethod
    def draw(cls, chance: random.Random) -> Self:
        first, last, city = (chance.choice(words.split()) for words in (_FIRST_NAMES, _LAST_NAMES, _CITIES))
        return cls(f"{first} {last}", city, str(chance.randrange(1000, 10_000)))

    @property
    def task(self) -> str:
        return f'Register "{self.name}" from "{self.city}" as a visitor, with badge "{self.badge}".'


class Form:
    """Zenity's form on a sandbox. It can be opened again for another visitor."""

    def __init__(self, box: "Sandbox") -> None:
        self._box, self._printed = box, box.home / "printed.txt"
        self.desktop = {"desktop": box.address, "password": box.password}

    async def open(self) -> None:
        """Start Zenity, and return once its form is on the screen."""
        from deskhand.core.frame import Frame
        from deskhand.desktops.connect import open_desktop
        from deskhand.screen.reader import ScreenReader

        self._printed.unlink(missing_ok=True)
        entries = [f"--add-entry={name}" for name in ("Name", "City", "Badge")]
        zenity = shlex.join(["zenity", "--forms", "--title=Front desk", "--text=New visitor", *entries])
        self._box.launch(["sh", "-c", f'exec {zenity} > "$0"', self._printed], {"GSK_RENDERER": "cairo"})
        screen = ScreenReader()

        def shows_form(frame: Frame) -> bool:
            return any(control.name == "Cancel" for control in screen.read(frame).controls)

        desktop = await open_desktop(self._box.address, password=self._box.password, env={})
        try:
            async with asyncio.timeout(120):
                while not await asyncio.to_thread(shows_form, await desktop.frame()):
                    await asyncio.sleep(0.3)
        except TimeoutError:
            raise DesktopError("Zenity did not show its form within two minutes.") from None
        finally:
            await desktop.close()

    def printed(self) -> str:
        return self._printed.read_text(errors="replace").strip() if self._printed.exists() else ""

    def check_for(self, visitor: Visitor) -> Callable[[], Awaitable[bool]]:
        async def zenity_printed_the_visitor() -> bool:
            for _ in range(50):  # it prints as it exits, a moment after its window has gone
                if not self.printed():
                    await asyncio.sleep(0.2)
            return self.printed() == f"{visitor.name}|{visitor.city}|{visitor.badge}"

        return zenity_printed_the_visitor


class _Stopwatch:
    """Shows a run's progress and times it. The clock restarts at the first question: loading is not the task."""

    def __init__(self, show: Callable[["Event"], None]) -> None:
        self._show, self._begun, self._asked = show, time.monotonic(), False
        self.seconds = 0.0

    def __call__(self, event: "Event") -> None:
        from deskhand.core.events import Asked

        if isinstance(event, Asked) and not self._asked:
            self._begun, self._asked = time.monotonic(), True
        if event.event != "finished":  # which comes after the routine has been learned
            self.seconds = time.monotonic() - self._begun
        self._show(event)


async def _watch(
    begin: Callable[..., Awaitable["Run"]], form: Form, visitor: Visitor, verbose: bool
) -> tuple["RunResult", int, float]:
    """Open the form and see one run through. Returns its result, its exit status and its seconds."""
    from deskhand.cli.output import tell
    from deskhand.cli.progress import ProgressPrinter
    from deskhand.cli.running import finish_with_status

    await form.open()
    watch = _Stopwatch(ProgressPrinter(verbose))
    run = await begin(**form.desktop, check=form.check_for(visitor), memory=False, timeout=900, on_event=watch)
    result, status = await finish_with_status(run)
    tell(f"Zenity printed: {form.printed() or 'nothing'}")
    return result, status, watch.seconds


async def _demo(seed: int | None, model: str, runs_dir: "flags.RunsDir", as_json: bool, verbose: bool) -> int:
    from deskhand.api.starting import start
    from deskhand.cli.output import print_json, print_result, tell
    from deskhand.core.environment import environment
    from deskhand.desktops.sandbox import Sandbox
    from deskhand.learning.kept import KeptRoutines

    chance = random.Random(seed)
    first, second = Visitor.draw(chance), Visitor.draw(chance)
    replay = None
    async with Sandbox(SIZE, launcher=False) as box:
        form, env = Form(box), environment()
        store = KeptRoutines(env)
        if earlier := store.find(first.task):  # of the last demo
            store.forget(earlier[0])
        work = partial(start, provider="local", model=model, seed=seed, runs_dir=runs_dir, reuse=True, env=env)
        result, status, seconds = await _watch(partial(work, first.task), form, first, verbose)
        if not as_json:
            print_result(result)
        if result.success:
            tell("\nNow the same sentence with other values.", "bold")
            replay, status, replay_seconds = await _watch(partial(work, second.task), form, second, verbose)
            if not as_json:
                print_result(replay)
            tell(f"\nThe model took {seconds:.1f} s, and the second run {replay_seconds:.1f} s.", "bold")
    if as_json:
        again = replay and replay.to_dict() | {"seconds": round(replay_seconds, 2)}
        print_json(result.to_dict() | {"seconds": round(seconds, 2), "replay": again})
    return status


def demo(
    *,
    seed: int | None = None,
    model: str | None = None,
    runs_dir: flags.RunsDir = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> int:
    """Watch a small local model fill in a form in a real application, and --reuse do it again with none. Needs no key.

    Parameters
    ----------
    seed
        Draw the same values every time.
    model
        A GGUF file or a hub name, in place of the default model.
    """
    from deskhand.models.embedded import DEFAULT_MODEL, MODULES

    require_extra("local", "The demo", *MODULES)
    if not shutil.which("zenity"):
        raise UsageError("The demo needs Zenity. On Debian or Ubuntu: sudo apt-get install zenity")
    return asyncio.run(_demo(seed, model or DEFAULT_MODEL, runs_dir, as_json, verbose))
