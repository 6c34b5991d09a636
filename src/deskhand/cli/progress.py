"""A run's events as they happen, on standard error."""

from rich.status import Status
from rich.text import Text

from deskhand.cli.output import err, tell
from deskhand.core import events
from deskhand.core.outcomes import Usage
from deskhand.core.text import one_line
from deskhand.runs.logs import describe
from deskhand.runs.reports import describe_usage


class ProgressPrinter:
    """Pass one as `on_event`."""

    def __init__(self, verbose: bool = False) -> None:
        self._verbose = verbose
        self._usage = Usage()
        self._spinner: Status | None = None
        self._indent: str | None = None
        """For the actions of a routine's step, which have no numbers of their own."""

    def __call__(self, event: events.Event) -> None:
        if self._spinner:
            self._spinner.stop()
            self._spinner = None
        if self._verbose:
            for line in describe(event):
                tell(f"[{event.time:%H:%M:%S}] {one_line(line)}")
            return
        match event:
            case events.Started():
                model = f", with {event.provider} {event.model}" if event.provider else ""
                tell(one_line(event.task, 300), "bold")
                tell(f"Run {event.run_id} on {event.desktop}{model}", "dim")
            case events.Asked():
                self._spin("Thinking")
            case events.Replied(proposal=proposal):
                self._usage, self._indent = self._usage + proposal.usage, None
                if proposal.thought:
                    tell(f"     {one_line(proposal.thought, 300)}", "italic")
                tell(f"     replied in {event.seconds:.1f} s; so far {describe_usage(self._usage)}", "dim")
            case events.Refused():
                self._usage += event.usage
                tell(f"     reply refused: {one_line(event.error, 300)}", "yellow")
            case events.Intended(proposed=proposed):
                self._spin(str(proposed.action))
            case events.Reached(at=at):
                self._indent = "  " * len(at.path)
                tell(f"{self._indent[2:]}{at}: {one_line(event.text, 300)}", "bold")
            case events.Passed() if event.text:
                tell(f"{self._indent}{one_line(event.text, 300)}", "cyan")
            case events.Acted(step=step) if self._indent:
                colour = "red" if step.outcome != "done" else "dim"
                tell(f"{self._indent}{one_line(str(step.action))}: {one_line(step.effect)}", colour)
            case events.Acted(step=step):
                colour = "red" if step.outcome != "done" else "green" if step.changed else "yellow"
                label = f"{step.number or '-':>3}  {one_line(str(step.action))}"
                err.print(Text.assemble((label, "bold"), "  ", (one_line(step.effect), colour)))
            case events.Checked() | events.Noted() | events.Resumed() | events.Paused():
                tell(f"     {one_line(describe(event)[0])}", "cyan")

    def _spin(self, text: str) -> None:
        if err.is_terminal:
            self._spinner = err.status(Text(one_line(text, 70)))
            self._spinner.start()
