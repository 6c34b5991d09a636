"""Check that each name in a routine stands for something where it is used, and that secrets are only typed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from deskhand.core.documents import DocumentError, suggest
from deskhand.core.outcomes import Cursor
from deskhand.routines import flow, template
from deskhand.routines.forms import strings
from deskhand.routines.params import Param
from deskhand.routines.steps import ReadTable, RoutineStep, Type


class NameCheck:
    """Give it the steps in the order in which they run. With no declared parameters, it finds out what they are."""

    def __init__(self, source: str, declared: Mapping[str, Param] | None, *, has_loops: bool) -> None:
        self.params = dict(declared or {})
        self._source, self._open, self._has_loops = source, declared is None, has_loops
        self._texts, self._tables = set[str](), set[str]()
        """What has been read."""

    def block(self, block: Sequence[RoutineStep], at: Cursor, first: int = 1, rows: Sequence[str] = ()) -> None:
        """Check a block's names. `rows` are the names that the loops around it give to their rows."""
        for number, step in enumerate(block, first):
            here = at.down(number)
            if isinstance(step, flow.ForEach) and step.in_ not in self._tables:
                hint = suggest(step.in_, self._tables) if self._tables else "Read one first, with `read_table`."
                raise self._error(step.line, here, f"goes through {step.in_!r}, which is no table. {hint}")
            if not isinstance(step, flow.Repeat):
                self.uses(step, step.line, here, rows)
            if isinstance(step, flow.Call):
                self._call(step, here)
            else:
                for _, start, inner in flow.numbered(step):
                    self.block(inner, here, start, [*rows, step.as_] if isinstance(step, flow.ForEach) else rows)
            if isinstance(step, flow.Repeat):  # it may test what its own steps read
                self.uses(step, step.line, here, rows)
            self._note(step, here)

    def uses(self, thing: object, line: int, at: Cursor, rows: Sequence[str] = ()) -> None:
        for name in (name for text in strings(thing) for name in template.names(text)):
            root = name.partition(".")[0]
            if root in rows or name in self._texts or (root != name and not self._has_loops):
                continue
            if name in self._tables:
                raise self._error(line, at, f"uses {template.slot(name)}, which is a table. Use `for_each`.")
            if root != name:
                hint = suggest(root, rows) if rows else "A cell is known only inside its `for_each`."
                raise self._error(line, at, f"uses {template.slot(name)}, but {root!r} is no row here. {hint}")
            if name not in self.params and not self._open:
                known = [*self.params, *self._texts]
                hint = suggest(name, known) if known else ""
                raise self._error(line, at, f"uses {template.slot(name)}, which is not in `params`. {hint}")
            self.params.setdefault(name, Param())
        if isinstance(thing, Type | flow.Call):
            thing = replace(thing, params={}) if isinstance(thing, Type) else None
        compared = [each.value or "" for each in thing.conditions] if isinstance(thing, flow.Decision) else []
        for name in [*compared, *(name for text in strings(thing) for name in template.names(text))]:
            if name and self._is_secret(name):
                raise self._error(line, at, f"uses {template.slot(name)}, which is secret and can only be typed.")

    def _call(self, step: flow.Call, at: Cursor) -> None:
        called, given = step.called, dict(step.with_)
        for name, text in given.items():
            if name not in called.params:
                hint = suggest(name, called.params) if called.params else "It takes none."
                raise self._error(
                    step.line, at, f"gives {name[:60]!r}, which is no parameter of {step.routine}. {hint}"
                )
            names = template.names(text)
            secret = any(map(self._is_secret, names)) or bool(template.secret_names(text))
            if text and (secret != (name in called.secret_params) or (secret and not all(map(self._is_secret, names)))):
                raise self._error(step.line, at, f"must give {name} a secret just if {step.routine} marks it `secret`.")
        if missing := [name for name, default in called.params.items() if default is None and name not in given]:
            raise self._error(step.line, at, f"needs a value for {missing[0]} of {step.routine}, under `with`.")
        for _, inner in flow.walk(called.steps, at):
            self._note(inner, at, step.line)

    def _note(self, step: RoutineStep, at: Cursor, line: int = 0) -> None:
        if into := getattr(step, "into", ""):
            if self._is_secret(into):
                raise self._error(line or step.line, at, f"reads into {into}, which is a secret parameter.")
            own, other = (self._tables, self._texts) if isinstance(step, ReadTable) else (self._texts, self._tables)
            own.add(into)
            other.discard(into)

    def _is_secret(self, name: str) -> bool:
        return name in self.params and self.params[name].secret

    def _error(self, line: int, at: Cursor, problem: str) -> DocumentError:
        return DocumentError(self._source, line, f"{at} {problem}".strip())
