"""What a person points at on a screen, the steps that could be about it, and where a target points. Blocks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from deskhand.core.errors import ActionError, UsageError
from deskhand.core.geometry import Point, Rect
from deskhand.learning.describe import Aim, Describer
from deskhand.learning.wording import Wording, parameter_name
from deskhand.locators import locate
from deskhand.routines import flow, steps, template
from deskhand.routines.forms import Expect, Target, with_values
from deskhand.screen import matching, report
from deskhand.screen.parts import FIELDS, INPUTS, TOGGLES, smallest_at
from deskhand.screen.queries import Miss
from deskhand.screen.reader import ScreenReader
from deskhand.screen.snapshot import Snapshot
from deskhand.screen.values import table

Json = dict[str, Any]


def things(snapshot: Snapshot) -> list[Json]:
    """Return all that Deskhand sees, in reading order, each with its kind, name, state and box."""
    seen, found = report.as_json(snapshot, targets=False), []
    for each in seen["controls"]:
        ticks = {True: "ticked", False: "not ticked", None: ""}[each["checked"]]
        state = [each["value"] and f'holds "{each["value"]}"', ticks, "disabled" * (not each["enabled"])]
        found.append((each["kind"], each["name"] or "", state, each))
    found += [("text", each["text"], [], each) for each in seen["text"]]
    found += [
        ("table", ", ".join(each["headings"]), [f"{len(each['rows'])} rows in view"], {"box": each["box"]})
        for each in seen["tables"]
    ]
    return [
        {"kind": kind, "name": name, "box": each["box"], "state": ", ".join(filter(None, [*state, *_doubts(each)]))}
        for kind, name, state, each in sorted(found, key=lambda thing: (thing[3]["box"][1] // 16, thing[3]["box"][0]))
    ]


def aim_at(snapshot: Snapshot, point: Point, values: Mapping[str, str]) -> Aim | None:
    """Return a target for the thing at a point, as learning would write it, with parameters in place of `values`."""
    describer, control = Describer(snapshot, _wording(values)), snapshot.control_at(point)
    aim = describer.input(control) if control and control.kind in INPUTS else describer.point(point, [])
    return None if aim and aim.target.kind == "canvas" else aim  # an empty place is more likely a slip


def words_at(snapshot: Snapshot, point: Point, values: Mapping[str, str]) -> str | None:
    """Return the text at a point as an expectation, with what will differ next time left open."""
    text = smallest_at([each for each in snapshot.texts if not each.cut_off], point)
    return _wording(values).outcome(text.text) if text else None


def offers(
    snapshot: Snapshot, point: Point, values: Mapping[str, str], taken: list[str]
) -> Iterator[tuple[str, steps.RoutineStep]]:
    """Yield the steps that make sense for the thing at a point, each with its label. `taken` are the values' names."""
    aim, control = aim_at(snapshot, point, values), snapshot.control_at(point)
    kind, target = control.kind if control else "text", aim and aim.target
    if target and kind in (*FIELDS, "area"):
        yield "Type into it", steps.Type(params={"text": ""}, target=target)
    if target and control and kind == "list":
        yield "Select an option", steps.Select(option=template.quote(control.value or "Option"), target=target)
    if target and kind in TOGGLES:
        box = replace(target, kind="" if kind == "checkbox" else kind)
        yield "Tick it", steps.Check(command="check", target=box)
        yield from [("Untick it", steps.Check(command="uncheck", target=box))] * (kind != "radio")
    elif target:
        yield "Click it", steps.Pointer(command="click", target=target)
    if target and target.label:
        yield "Read its value", steps.Read(target=Target(label=target.label), into=parameter_name(target.label, taken))
    if pointed := smallest_at(snapshot.tables, point):
        named = next(filter(None, pointed.headings), "") if len(snapshot.tables) > 1 else ""
        which = Target(text=matching.literal(named)) if named else None
        yield "Read the table", steps.ReadTable(target=which, into=parameter_name("rows", taken))
    if kind not in INPUTS and (words := words_at(snapshot, point, values)):
        yield "Expect this text", steps.Await(expect=Expect(text=(words,)))
        yield "Expect it to be gone", steps.Await(expect=Expect(gone=(words,)))
    elif target:
        yield "Expect it to be there", steps.Await(target=target)


def target_of(step: steps.RoutineStep) -> Target | None:
    return step.aimed if isinstance(step, steps.Aimed) else next(iter(step.targets), None)


def sought_words(step: steps.RoutineStep) -> tuple[str, ...]:
    expect = next(iter(step.conditions), None) if isinstance(step, flow.Decision) else getattr(step, "expect", None)
    return (*expect.text, *expect.line) if expect else ()


def matches(
    step: steps.RoutineStep, snapshot: Snapshot, screen: ScreenReader, values: Mapping[str, str]
) -> Json | None:
    """Return where a step's target is, or else the words that it expects, with a sentence about that."""
    target, words = target_of(step), sought_words(step)
    needed = template.names(" ".join([*target.naming, target.within, *target.neighbours] if target else words))
    if missing := [name for name in needed if not values.get(name)]:
        return _verdict(False, f"Give {missing[0]} a value to see the matches.", [])
    if not target and not isinstance(step, steps.ReadTable):
        found = [
            text.rect for each in words for text in matching.phrases(snapshot.texts, with_values(each, values)).sure
        ]
        return _verdict(bool(found), f"The text is {'' if found else 'not '}on the screen.", found) if words else None
    target = target or Target()
    try:
        target = target.filled(dict.fromkeys(template.names(target.tooltip), "*") | dict(values))
        reads_table = isinstance(step, steps.ReadTable)
        only = table(target, snapshot) if reads_table else locate.locate(target, snapshot.frame, screen)
        return _verdict(True, "The selected step has one match on this screen.", [only.rect])
    except Miss as miss:
        places = list(miss.places) or locate.nearest(target, snapshot)
        return _verdict(
            False, f"On this screen, the selected step {miss}".removesuffix(".") + f". {miss.advice}".rstrip(), places
        )
    except (ActionError, UsageError) as error:
        return _verdict(False, str(error), [])


def _verdict(found: bool, text: str, places: list[Rect]) -> Json:
    return {"found": found, "text": text, "boxes": places}


def _doubts(thing: Json) -> list[str]:
    return ["read unsurely" * bool(thing.get("unsure")), "cut off" * bool(thing.get("cut_off"))]


def _wording(values: Mapping[str, str]) -> Wording:
    return Wording(
        "", {name: value for name, value in values.items() if value.strip() and not template.secret_names(value)}
    )
