"""The rules for rows that the command line, Python and the fleet share."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from deskhand.core.errors import UsageError
from deskhand.core.events import Passed
from deskhand.core.frame import Frame
from deskhand.core.outcomes import Cursor, Halt, RunResult, Section
from deskhand.routines import Routine, flow, steps
from deskhand.rows import unfinished as traces
from deskhand.rows.table import Reading, Table, read_table
from deskhand.runs.journal import read_journal
from deskhand.runs.timeline import Timeline
from deskhand.screen.reader import ScreenReader
from deskhand.vision import onnx

HALTS_IN_A_ROW = 3
"""After this many, the fault is more likely the application's than the rows'."""
CLEANED_AFTER = ("succeeded", "failed", "drift", "blocked", "timeout", "error")
"""The endings after which a routine's `cleanup` is played."""


def checked_rows(
    routine: Routine,
    source: Path | Iterable[Mapping[str, object]],
    fixed: Mapping[str, str],
    reading: Reading,
    screen: ScreenReader | None = None,
) -> Table:
    """Return the rows, of which every one can be played. Raises `UsageError`. `fixed` are the values for all."""
    for name in fixed.keys() - routine.params.keys():
        routine.bind({name: ""})  # says which parameters there are, and is no row's fault
    routine.check(fixed)
    table = read_table(source, routine.params, reading, fixed=fixed, secret=routine.secret_params)
    for at, step in flow.walk(routine.setup, Cursor(section="setup"), calls=False):
        for name in (name for name in step.names if len({row.values.get(name) for row in table.rows}) > 1):
            raise UsageError(f"{at} uses {name}, which differs between the rows, but `setup` is played only once.")
    for row in table.rows:
        try:
            values = routine.bind({**fixed, **row.values})
            if screen and routine.needs_ocr:
                routine.require_readable(values, screen)
        except UsageError as error:
            place = f"{source}, line {row.line}" if isinstance(source, Path) else f"Row {row.number}"
            raise UsageError(f"{place}: {error} No row was run.") from None
    return table


def has_acted(timeline: Timeline) -> bool:
    """Return whether a run may have entered anything of its row."""
    return any(step and traces.is_own(step) for step in (*timeline.history, timeline.cut_off))


def left_in_order(result: RunResult) -> bool:
    """Return whether a row ended as its author meant it to, well or by a `stop`."""
    return (result.success or result.outcome is not None) and not result.halted_in


def before_row(
    routine: Routine, unfinished: Path | None, frame: Frame, screen: ScreenReader, *, set_up: bool, keep_going: bool
) -> list[Section]:
    """Return the sections to play before a row's steps. Blocks.

    `unfinished` is the last run on this desktop, if it halted. Raises `Halt` if the row would be added to what that
    has left, and the routine has no `cleanup`.
    """
    setup: list[Section] = [] if set_up else ["setup"]
    if not unfinished or _was_cleaned(unfinished):
        return setup
    dialog = traces.dialog_left_open(unfinished, frame, screen) if onnx.available() else None
    if routine.cleanup:  # with no dialog in the way, it may need what `setup` opens
        return ["recovery", *setup] if dialog else [*setup, "recovery"]
    if dialog and not _backs_out(routine.steps[0]):
        raise Halt(
            "unknown",
            f"The unfinished row has left its window open: {dialog}. Close it, or give the routine a `cleanup`.",
        )
    if not keep_going and not _replaces_text(routine) and traces.text_left_behind(unfinished, frame):
        raise Halt(
            "unknown",
            "What was typed for the unfinished row is still on the screen, and the next row would be added to it. "
            "Clear the form and start again, or use --keep-going if the routine copes with that.",
        )
    return setup


def _was_cleaned(run_dir: Path) -> bool:
    try:
        return any(isinstance(e, Passed) and e.at == Cursor(section="cleanup") for e in read_journal(run_dir))
    except UsageError:
        return False


def _backs_out(step: steps.RoutineStep) -> bool:
    """Return whether a routine's first step is there to get out of whatever is open."""
    key = step.params.get("key", step.params.get("keys")) if isinstance(step, steps.Method) else None
    return isinstance(step, flow.If) or getattr(step, "optional", False) or str(key).lower() in ("escape", "esc")


def _replaces_text(routine: Routine) -> bool:
    targets = [step.target for _, step in routine.walk() if isinstance(step, steps.Type)]
    return all(target and (target.label or target.kind == "field") for target in targets)
