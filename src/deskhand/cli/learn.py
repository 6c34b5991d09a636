"""`deskhand learn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from deskhand.cli import flags
from deskhand.cli.output import err, print_json, say, tell

if TYPE_CHECKING:
    from deskhand.learning.learner import LearnedRoutine

Output = Annotated[Path, Parameter(name=["--output", "-o"], help="The routine to write. Its images go beside it.")]


def learn(
    run_dir: str,
    /,
    *,
    output: Output,
    params: Annotated[list[str] | None, Parameter(name="--param")] = None,
    runs_dir: flags.RunsDir = None,
    as_json: flags.Json = False,
    verbose: flags.Verbose = False,
) -> None:
    """Turn a successful run into a routine.

    Parameters
    ----------
    run_dir
        The run's folder, its id, or `last`.
    params
        NAME=VALUE, for a value that the run typed or clicked. Without any, the task's quoted text is tried.
    """
    from deskhand.api.learning import learn_run
    from deskhand.cli.runs import locate

    show(learn_run(locate(run_dir, runs_dir), output, flags.pairs(params, "--param"), show_progress), output, as_json)


def show_progress(read: int, total: int) -> None:
    """Say how many screens have been read: on a terminal, in one line that counts up."""
    if err.is_terminal:
        err.print(f"Reading the screens: {read} of {total}", style="dim", end="\r" if read < total else "\n")
    elif read == total or read % 10 == 1:
        tell(f"Reading the screens: {read} of {total}")


def show(learned: "LearnedRoutine", output: Path, as_json: bool) -> None:
    import shlex

    from deskhand.core.text import one_line

    pairs = list(zip(learned.steps, learned.verdicts, strict=True))
    if as_json:
        checks = [{"step": step.describe({}), "proved": each.proved, "weak": each.weak} for step, each in pairs]
        about = {"steps": len(learned.steps), "params": dict(learned.params), "cautions": learned.cautions}
        print_json({"success": True, "path": str(output), **about, "playable": learned.is_playable, "checks": checks})
        return
    for number, (step, verdict) in enumerate(pairs, 1):
        expects = step.expect.describe() if step.expect and step.command != "expect" else ""
        say(f"{number:>3}  {one_line(step.describe({}))}" + f", expecting {one_line(expects)}" * bool(expects))
        if verdict.proved:
            say(f"     Proved: {'; '.join(verdict.proved)}.", "green")
        for doubt in verdict.weak:
            say(f"     Weak: it {one_line(doubt)}", "red" if verdict.broken else "yellow")
    for remark in learned.remarks:
        tell(remark, "yellow")
    values = [word for name, value in learned.params.items() for word in ("--set", f"{name}={value}")]
    command = shlex.join(["deskhand", "play", str(output), *values])
    say(f"Wrote {output}. {'To' if learned.is_playable else 'Mend the steps in red, and then to'} play it: {command}")
