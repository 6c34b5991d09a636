"""`deskhand memory`: list what is remembered, add notes, forget, import and export."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter, validators

from deskhand.cli import flags
from deskhand.cli.output import print_json, print_table, say
from deskhand.core.errors import UsageError
from deskhand.core.text import one_line, printable

if TYPE_CHECKING:
    from deskhand.core.outcomes import Record
    from deskhand.runs.memory.store import MemoryStore

app = App(name="memory", help="List what past runs taught, add notes, forget, import and export.")


@app.default
@app.command(name="list")
def list_(
    *,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=10**9), help="How many attempts.")] = 20,
    as_json: flags.Json = False,
) -> None:
    """List the latest attempts, and all notes and routines, each with the number to forget it by."""
    with _open() as store:
        attempts, notes, routines = store.attempts(limit), store.notes(), store.routines()
    if as_json:
        print_json({"attempts": _numbered(attempts), "notes": _numbered(notes), "routines": _numbered(routines)})
        return
    tables = {
        ("Date", "Outcome", "Task"): [(n, a.date[:16], a.outcome, a.task) for n, a in attempts.items()],
        ("Date", "Application", "Note"): [(n, note.date[:16], note.app, note.note) for n, note in notes.items()],
        ("Date", "Routine", "Task"): [(n, r.date[:16], r.path.name, r.task) for n, r in routines.items()],
    }
    for headings, rows in tables.items():
        if rows:
            print_table(("No.", *headings), [[one_line(str(cell), 200) for cell in row] for row in rows])
            say()
    if not any(tables.values()):
        say("Nothing is remembered yet.")


@app.command
def recall(task: str, /, *, desktop: str = "", as_json: flags.Json = False) -> None:
    """Show what a run of this task would be told.

    Parameters
    ----------
    task
        The task, in plain words.
    desktop
        Include the notes filed under this desktop's name.
    """
    from deskhand.runs.memory.briefing import brief

    with _open() as store:
        recalled = brief(store, printable(task), desktop)
    if as_json:
        print_json({"briefing": recalled.briefing, "notices": recalled.notices})
    else:
        say("\n".join([recalled.briefing, *recalled.notices]).strip() or "Nothing remembered bears on this task.")


@app.command(alias="add")
def note(application: str, text: Annotated[str, Parameter(allow_leading_hyphen=True)], /) -> None:
    """Add a note. A run hears it when its task names the application.

    Parameters
    ----------
    application
        As your tasks name it. A desktop's name gives the note to every run there.
    text
        What a model should know. It is sent to the model, so leave passwords out.
    """
    from deskhand.runs.memory.store import Note, now

    with _open() as store, store.writing():
        number = store.add_note(Note(app=printable(application.strip()), note=printable(text.strip()), date=now()))
    say(f"Noted as number {number}.")


@app.command
def forget(
    *names: Annotated[str, Parameter(help="Numbers from the list, run ids, or routine files.")],
    application: Annotated[str | None, Parameter(name="--app", help="Every note on this application.")] = None,
    everything: Annotated[bool, Parameter(name="--all", help="Everything, even if the file is damaged.")] = False,
) -> None:
    """Remove things from memory. Run folders and routine files stay."""
    from deskhand.core.environment import environment
    from deskhand.runs.memory.store import memory_path

    if everything == bool(names or application):
        raise UsageError("Say what to forget: numbers from `deskhand memory list`, --app NAME, or --all alone.")
    if everything:
        path = memory_path(environment())
        for file in (path, path.with_name(f"{path.name}-journal")):
            file.unlink(missing_ok=True)
        say("Forgot everything.")
        return
    with _open() as store, store.writing():
        notes = [str(n) for n, each in store.notes().items() if each.app.casefold() == (application or "").casefold()]
        if application and not notes:
            raise UsageError(f"There are no notes on {application!r}. Nothing was forgotten.")
        wanted = dict.fromkeys([*map(printable, names), *notes])
        for name in wanted:
            if not store.forget(name):
                raise UsageError(f"{name!r} is not in memory; see `deskhand memory list`. Nothing was forgotten.")
    say(f"Forgot {len(wanted)}.")


@app.command(name="import")
def import_(file: Annotated[Path, Parameter(help="A task_memory.json.")], /) -> None:
    """Add what computer-agent remembered, or an export. What is here already is not added twice."""
    from deskhand.runs.memory.exchange import read_export
    from deskhand.runs.memory.store import Note

    items, attempts, notes = read_export(file), 0, 0
    with _open() as store, store.writing():
        for item in items:
            if store.has(item):
                continue
            if isinstance(item, Note):
                notes += bool(store.add_note(item))
            else:
                attempts += bool(store.add_attempt(item))
    say(f"Attempts added: {attempts}. Notes added: {notes}. Known already: {len(items) - attempts - notes}.")


@app.command
def export(file: Annotated[Path | None, Parameter(alias="-o", help="Default: standard output.")] = None) -> None:
    """Write attempts and notes as a task_memory.json."""
    from deskhand.runs.files import write_private
    from deskhand.runs.memory import exchange

    with _open() as store:
        text = exchange.export(reversed(store.attempts().values()), reversed(store.notes().values()))
    if not file:
        print(text, end="")
        return
    if file.exists() and not file.is_file():
        raise UsageError(f"{file} is not a file. Leave it out to write to standard output.")
    try:
        write_private(file, text.encode())
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}.") from None
    say(f"Wrote {file}.")


def _numbered(items: Mapping[int, "Record"]) -> list[dict[str, object]]:
    return [{"id": number} | item.model_dump(mode="json") for number, item in items.items()]


def _open() -> AbstractContextManager["MemoryStore"]:
    from deskhand.core.environment import environment
    from deskhand.runs.memory.store import open_memory

    return open_memory(environment())
