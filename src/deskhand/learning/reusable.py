"""Whether a learned routine can stand in for the model when its task comes again with other values. Blocks."""

import contextlib
import re
from dataclasses import replace

from deskhand.learning import wording
from deskhand.learning.learner import LearnedRoutine
from deskhand.learning.proof import Verdict
from deskhand.routines import steps, template
from deskhand.routines.forms import Target, strings
from deskhand.screen import matching, values
from deskhand.screen.parts import as_name
from deskhand.screen.queries import Miss
from deskhand.screen.snapshot import Snapshot

_ASKS = re.compile(
    r"\?\s*$|(^|[.,;:]\s*|\b(and|then|please) )(what|which|who|when|where|how|why|is|are|does|tell|report|say|read|"
    r"return|count|list|give|answer|find out|look up|check (if|whether)|summari[sz]e|describe|let me know)\b",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\d+|[^\W\d_]{3,}")


class NotReusable(Exception):
    """The message follows "It was not kept, since"."""


def derived(learned: LearnedRoutine) -> list[str]:
    """Return the parameters of which a part is also typed or clicked by itself, as a name is in an e-mail address.

    Another value would leave that part as it was.
    """
    written = _tokens(
        " ".join(_literal(text) for step in learned.steps for text in strings(replace(step, expect=None)))
    )
    given = _tokens(" ".join(wording.apart(learned.description)[0]))
    return [name for name, value in learned.params.items() if _tokens(value) & written - given]


def checked(learned: LearnedRoutine, answer: str, last: Snapshot) -> tuple[LearnedRoutine, str]:
    """Return it with a step that reads its answer, if the task asks for one, and that value's name.

    Raises `NotReusable`.
    """
    if not learned.is_playable:
        raise NotReusable(next(each for each in learned.cautions if each.startswith("Step")).removesuffix("."))
    given = _tokens(learned.description)
    for step in (step for step in learned.steps if isinstance(step, steps.Type)):
        # A command may have words of its own. A number, or a field's value, came from somewhere.
        own = sorted(each for each in _tokens(_literal(step.text)) - given if step.target or each.isdigit())
        if own:
            raise NotReusable(f"it types {own[0]!r}, which the task does not give, and so may differ next time")
    if not _ASKS.search(" ".join(wording.apart(learned.description)[0])):
        return learned, ""
    if not (label := _label_of(answer, given, last)):
        raise NotReusable("the task asks for an answer, which is not one value with a label on the last screen")
    read = steps.Read(target=Target(label=label), into=wording.parameter_name(label, learned.params))
    verdict = Verdict(("it reads what the model answered",))
    return replace(learned, steps=(*learned.steps, read), verdicts=(*learned.verdicts, verdict)), read.into


def _label_of(answer: str, given: set[str], snapshot: Snapshot) -> str | None:
    """Return the one label whose value the answer gives, with no other figure."""
    found = {}
    labels = [as_name(text).partition(":")[0] for text in snapshot.texts if text.kind == "text" and not text.unsure]
    for label in dict.fromkeys(label for label in labels if label and not re.search(r"\d|\{\{", label)):
        with contextlib.suppress(Miss):
            value = values.read(Target(label=matching.literal(label)), snapshot)
            said = re.search(rf"(?<![\w.,-]){re.escape(value)}(?!\w|[.,]\d)", answer) if value else None
            if (
                said
                and _tokens(value) - given
                and not any(map(str.isdigit, _tokens(answer.replace(value, " ")) - given))
            ):
                found[value] = label
    return matching.literal(next(iter(found.values()))) if len(found) == 1 else None


def _literal(text: str) -> str:
    return template.SECRET.sub(" ", template.fill(text, dict.fromkeys(template.names(text), " ")))


def _tokens(text: str) -> set[str]:
    return set(_TOKEN.findall(text.casefold()))
