"""`deskhand routines`: what `run --reuse` has kept."""

from typing import TYPE_CHECKING

from cyclopts import App

from deskhand.cli import flags
from deskhand.cli.output import print_json, print_table, say
from deskhand.core.errors import UsageError
from deskhand.core.text import count, one_line

if TYPE_CHECKING:
    from deskhand.learning.kept import Kept, KeptRoutines

app = App(name="routines", help="List, show and forget the routines that `run --reuse` has kept.")


def _store() -> "KeptRoutines":
    from deskhand.core.environment import environment
    from deskhand.learning.kept import KeptRoutines

    return KeptRoutines(environment())


def _about(store: "KeptRoutines", kept: "Kept") -> dict[str, object]:
    params = [name for name, _ in kept.slots if name]
    return {
        "id": kept.id,
        "task": kept.task,
        "params": params,
        "path": str(store.path(kept)),
        "learned": kept.learned.isoformat(),
    }


@app.command(name="list")
def list_routines(*, as_json: flags.Json = False) -> None:
    """List the kept routines, each with the wording of its task."""
    kept = list((store := _store()).all())
    if as_json:
        print_json({"routines": [_about(store, each) for each in kept]})
    elif kept:
        print_table(("Id", "Learned", "Task"), ((e.id, f"{e.learned:%Y-%m-%d %H:%M}", one_line(e.task)) for e in kept))
    else:
        say("No routine has been kept. Give a task with: deskhand run --reuse")


@app.command
def show(name: str, /, *, as_json: flags.Json = False) -> None:
    """Print a kept routine.

    Parameters
    ----------
    name
        Its id, or the start of it.
    """
    from deskhand.routines import load_routine

    kept = (store := _store()).named(name)
    text = load_routine(store.path(kept)).text
    print_json(_about(store, kept) | {"text": text}) if as_json else say(f"# {store.path(kept)}\n{text}")


@app.command
def forget(name: str | None = None, /, *, all: bool = False, as_json: flags.Json = False) -> None:
    """Forget a kept routine, so that its task goes to the model again.

    Parameters
    ----------
    name
        Its id, or the start of it.
    all
        Forget every one.
    """
    if (name is None) != all:
        raise UsageError("Give a routine's id, or --all.")
    store = _store()
    chosen = [store.named(name)] if name is not None else list(store.all())
    for kept in chosen:
        store.forget(kept)
    print_json({"forgotten": [each.id for each in chosen]}) if as_json else say(
        f"Forgot {count(len(chosen), 'routine')}."
    )
