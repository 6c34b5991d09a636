"""Carry out one clause. What it names exactly needs no model; where there is a choice to make, the model makes it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from deskhand.core.actions import Named, Press, Scroll, Wait
from deskhand.core.geometry import Point
from deskhand.models.names import middle
from deskhand.models.planner import binding, forms
from deskhand.models.planner.answering import answer
from deskhand.models.planner.binding import Match, bind
from deskhand.models.planner.clauses import DETERMINERS, ORDINALS, Clause, Word, keys_of, split, use
from deskhand.models.planner.questions import COMMAND, SAME
from deskhand.models.planner.terminal import ENTER, dictate, enter, prompts
from deskhand.models.planner.turns import STARTING, GiveUp, Turns
from deskhand.screen import matching
from deskhand.screen.parts import INPUTS, TOGGLES, Control
from deskhand.screen.queries import Query

_MOST_SCROLLS = 6
_CHOOSING = ("select", "choose", "pick")
_WAYS = {"up": "up", "top": "up", "down": "down", "bottom": "down", "left": "left", "right": "right"}
_SECONDS = {"second": 1, "minute": 60, "hour": 3600}


class Performer:
    def __init__(self, clause: Clause, following: Sequence[Clause], turns: Turns) -> None:
        self._clause, self._following, self._turns = clause, following, turns
        self._first_seen = turns.screen

    async def run(self) -> None:
        await getattr(self, f"_{self._clause.intent}")()
        self._require_explained()

    def _require_explained(self, about_to_use: Sequence[Word] = (), *, ended: bool = True) -> None:
        """Words that nothing on the screen explains may change the meaning: 'type "a" in capital letters'.

        Before the clause has `ended`, its names may yet find a place.
        """
        clause, screens = self._clause, (self._first_seen, self._turns.before, self._turns.screen)
        unused = [word for word in clause.words if not (word.used or word.is_filler or word in about_to_use)]
        left = [word for word in unused if not word.is_name and not any(screen.resembles(word) for screen in screens)]
        # What follows "as" is a value however plain it looks. What follows a value may say how: "backwards".
        valued = clause.missing or any(clause.before(word).plain == "as" for word in left)
        how = clause.words[-1:] == left[-1:] != [] and (clause.intent == "type" or clause.says("twice", "again"))
        spare = len(left) < 2 and all(self._may_be_spared(word, about_to_use) for word in left)
        if clause.intent in ("click", "type", "other") and ((ended and valued) or how or not spare):
            said = " ".join(word.text for word in (*clause.missing * ended, *left))
            raise GiveUp(f'Nothing in what can be done for "{clause}" accounts for "{said}".')

    def _may_be_spared(self, word: Word, about_to_use: Sequence[Word]) -> bool:
        """Return whether a word stands where a noun does, as in "save the file". "Only" in "tick only Ham" does not."""
        before = self._clause.before(word)
        follows_noun = not before.is_filler and before is not self._clause.verb
        return word.placing or before.plain in DETERMINERS or before.used or before in about_to_use or follows_noun

    async def _click(self) -> None:
        clause, turns, keys = self._clause, self._turns, keys_of(self._clause)
        path = [word for word in clause.words if not word.placing and (word.is_name or word.text == ">")]
        if keys and (clause.says("key") or not self._button(clause.left)):  # "press Delete" may be either
            for key in keys:
                if key == ENTER and prompts(turns):
                    await enter(self._turns)
                elif not await turns.act(key) and not await turns.until(turns.news):
                    turns.doubt = f'Did "{clause}", and nothing changed.'
            use(clause.words)
        elif any(">" in word.text for word in path) and len(clause.text_of(path)) > 2:
            await turns.act(Named(verb="menu", text=clause.text_of(path)))
            use(path)
        elif address := next((word for word in clause.missing if re.match(r"https?://|www\.", word.text)), None):
            await self._visit(address)
        elif not clause.left and clause.kind:
            query = Query(kind=clause.kind)
            await turns.until(lambda: turns.screen.find(query))
            await self._operate(Match([], query, turns.screen.find(query)))
        elif nothing := [word for word in clause.left if word.plain in ("nothing", "none")]:
            use(nothing)
        else:
            await self._point_at(clause.missing or clause.left or clause.words)
            while wanted := clause.missing or (clause.left if clause.says(",", "and") else []):
                await self._point_at(wanted)
        if clause.verb.plain in ("open", "launch", "start"):
            turns.waits = [*STARTING]
            if not await turns.until(lambda: len(turns.news()) > 1) and not turns.news():
                raise GiveUp(f'"{clause}" opened nothing that could be seen.')

    async def _type(self) -> None:
        clause, turns, said = self._clause, self._turns, self._clause.dictation()
        program = next((w.plain for w in clause.words if w.plain in ("editor", "terminal") and w not in said), "")
        if program and not turns.screen.controls("area") and not prompts(turns):
            await self._open(program)
        await turns.until(lambda: turns.after_keys or turns.screen.controls(*INPUTS) or prompts(turns))
        forms.look_up(clause, turns)
        said = clause.dictation()
        aimed = clause.kind or clause.verb.plain not in ("type", "write", "enter", "insert")
        in_place = not aimed and (program or turns.after_keys or turns.screen.controls("area") or prompts(turns))
        named = any(forms.caption(clause, name) for name in forms.fields(clause, turns.screen))
        if (named or not in_place) and await forms.fill(clause, turns):
            while clause.missing:
                await self._point_at(clause.missing)
        elif said and said[0].plain in DETERMINERS and not (in_place and said[0].plain == "the"):
            raise GiveUp(f'"{clause}" describes a text, and does not give it. Put the text in quotes.')
        elif said and in_place and set(clause.missing) <= set(said):
            await dictate(self._turns, clause.text_of(said) + "!" * clause.task[said[-1].end :].startswith("!"))
            use(said)
        else:
            raise GiveUp(f'Found no place on the screen for "{clause}".')

    async def _run(self) -> None:
        if not (said := self._clause.dictation()) or said[0].plain in ("it", "a"):
            raise GiveUp(f'Put the command in quotes: "{self._clause}" does not give one.')
        await self._command(self._clause.text_of(said))

    async def _scroll(self) -> None:
        way = next((way for word, way in _WAYS.items() if self._clause.says(word)), "down")
        if to_end := self._clause.says("top", "bottom", "end"):  # any other plain words say of what
            use([word for word in self._clause.words if not word.is_name])
        clicks = min(self._number(), 100) or (100 if to_end else 5)
        areas = [] if self._clause.says("page") else self._turns.screen.controls("area")
        if not await self._wheel(way, round(clicks), areas[0].point if len(areas) == 1 else None):
            self._turns.doubt = f'Did "{self._clause}", and nothing changed.'

    async def _wait(self) -> None:
        unit = next((seconds for name, seconds in _SECONDS.items() if self._clause.says(name, f"{name}s")), 1)
        await self._turns.act(Wait(seconds=self._number() * unit or max(2, unit)))

    async def _ask(self) -> None:
        self._turns.answers.append(await answer(self._clause, self._turns))

    async def _other(self) -> None:
        """A verb such as "save" or "register" is a button to find. Its values go into a form, before it or after."""
        clause, turns, verb = self._clause, self._turns, [self._clause.verb]
        if re.search(r"(?i)\b(terminal|shell)\b", clause.task) and clause.missing and not self._button(verb):
            command = (await self._turns.questions.put(COMMAND.format(clause), {"command": None}))["command"].strip()
            if "\n" in command or not all(word.text in command for word in clause.missing):
                raise GiveUp(
                    f'Nothing shows that `{command}` would do "{clause}", so it was not run. Give the command.'
                )
            await self._command(command)
            use(clause.words)
            return
        can_send = turns.screen.confirmers() or self._button(verb) or clause.says("search")
        if not (filled := bool(can_send) and await forms.fill(clause, turns)):
            # In "delete notes.txt" the name is something to click. In "save it as notes.txt" it is something to type.
            lead = next(
                (word.start for word in clause.words if word.plain in ("as", "to", "for", "with")), len(clause.task)
            )
            in_rows = len((self._button(verb) or Match([], Query(), [])).found) > 1
            while objects := [word for word in clause.missing if word.start < lead or (in_rows and not word.quoted)]:
                if in_rows or self._is_asked():
                    for word in objects:  # it says which row, or which dialog
                        word.placing = True
                else:
                    await self._point_at(objects)
            if not self._is_asked():
                await self._point_at(verb)
            denial = [word for word in clause.left if word.plain == "without"]
            if denial and await turns.until(lambda: self._button(denial)):
                await self._point_at(denial)
            elif self._is_asked():
                await self._confirm()
            if clause.missing and await turns.until(lambda: forms.fields(clause, turns.screen) and turns.news()):
                filled = await forms.fill(clause, turns)
        while filled and clause.missing:
            await self._point_at(clause.missing)
        sent_later = any(binding.sends(each, turns.screen) for each in self._following)
        if filled and not sent_later:
            self._require_explained()
            await self._confirm()

    async def _point_at(self, wanted: list[Word]) -> None:
        """Act on what some of these words name: on the screen, or behind a list, a menu, a tab or a scroll."""
        clause, turns = self._clause, self._turns

        def look() -> Match | None:
            return bind(clause, turns.screen, wanted)

        choosing = clause.verb.plain in _CHOOSING or clause.intent != "click"
        if choosing and wanted != [clause.verb] and not look() and await forms.fill(clause, turns, choosing=True):
            return
        match = look() if await turns.until(look) else None
        for opener, is_menu in self._openers() if not match else ():
            await turns.act(opener)
            if match := look():
                use([word for word in clause.words if word.placing and word.plain.rstrip("s") in str(opener).lower()])
                break
            if is_menu and turns.news():
                await turns.act(Press(keys="escape"))
        if not match and await self._paraphrase():
            return
        scrolled = 0
        while not match and scrolled < _MOST_SCROLLS and await self._wheel("down", 1) and turns.news():
            match, scrolled = look(), scrolled + 1
        if not match:
            if scrolled:
                await self._wheel("up", scrolled)
            raise GiveUp(f'Found nothing on the screen for "{" ".join(word.text for word in wanted)}".')
        await self._operate(match)

    def _openers(self) -> list[tuple[Named, bool]]:
        """Return a click on each menu, and on each of the "tabs" or "sections" that the clause says to look through."""
        screen, plurals = self._turns.screen, [w.plain for w in self._clause.words if w.placing and w.plain[-1:] == "s"]
        bar = [each for each in screen.controls("menuitem") if each.name.isalpha()]
        bar = [each for each in bar if each.rect.is_level_with(bar[0].rect)]
        bar.sort(key=lambda each: not self._clause.says(each.name.lower()))
        panes = [t.text for t in screen.texts if any(matching.closeness(t.text, f"{each[:-1]} *") for each in plurals)]
        panes += [each.name for each in screen.controls("tab") if each.name and "tabs" in plurals]
        menus = [(Named(verb="click", target={"text": each.name, "kind": "menuitem"}), True) for each in bar]
        return [(Named(verb="click", target=name), False) for name in dict.fromkeys(panes)] + menus * (len(bar) > 1)

    async def _operate(self, match: Match) -> None:
        clause, turns, (words, query, found) = self._clause, self._turns, match
        if not clause.says(",", "and", "without"):
            self._require_explained(words, ended=False)
        by_row = clause.says("next", "beside", "near", "row", "for")
        places = [w for w in clause.words if w.placing and not w.used and (w.is_name or (by_row and not w.is_filler))]
        if absent := [word.text for word in places if not turns.screen.shows(word)]:
            raise GiveUp(f'"{absent[0]}" is not on the screen, so "{clause}" could hit the wrong thing.')
        if places and (len(found) > 1 or by_row):
            row = matching.literal(clause.text_of(places).removesuffix("'s"))
            found = turns.screen.find(query := replace(query, row=row))
        if not any(word.text in ORDINALS for word in words):
            found = clause.pick(found)
        if len(found) != 1:
            raise GiveUp(f'"{clause}" fits {len(found)} things on the screen, and it needs one.')
        verb, target, kind = clause.verb.plain, turns.screen.target(query, found[0]), found[0].kind
        if kind in TOGGLES and verb not in ("click", "toggle", "press", "open", "expand", "collapse", "find"):
            off = clause.says("untick", "uncheck", "deselect", "disable", "off")
            await turns.act(Named(verb="uncheck" if off else "check", target=target))
        elif verb in ("tick", "untick", "uncheck"):
            raise GiveUp(f'Cannot see whether "{query.text}" is ticked.')
        else:
            # In a plain list, a second click would drop the first selection.
            in_list = verb in _CHOOSING and kind in ("text", "menuitem") and clause.says(",", "and")
            more = in_list and any(word.used for word in clause.words)
            how = {"clicks": 1 + (verb == "double-click"), "button": "right" if verb == "right-click" else "left"}
            changed = await turns.act(Named(verb="click", target=target, hold=[turns.command_key] * more, **how))
            if not changed and kind not in INPUTS and verb != "find" and not await turns.until(turns.news):
                turns.doubt = f'Clicked "{query.text}", and nothing changed.'
                if "button" not in (kind, clause.kind):  # a button may work in silence, but the run cannot end on one
                    raise GiveUp(turns.doubt)
        use(words)

    async def _paraphrase(self) -> bool:
        """Press the button that means the clause, as Print does "get a paper copy". Return whether there was one.

        The model must pick it in either order, and say both ways round that the two mean the same. Offered "none of
        these", it always takes that.
        """
        clause, screen = self._clause, self._turns.screen
        buttons = {each.name: each for each in screen.controls("button") if len(each.name) > 2}
        if clause.missing or any(word.used for word in clause.all) or not 2 <= len(buttons) <= 9:
            return False
        label, *others = {await self._turns.questions.click(clause, order) for order in ([*buttons], [*buttons][::-1])}
        if others or label.lower() in ("submit", "okay", "yes", "done"):  # to a small model, these mean anything
            return False
        for pair in ((clause, label), (label, clause)):
            if (await self._turns.questions.put(SAME.format(*pair), {"same": ["yes", "no"]}))["same"] != "yes":
                return False
        await self._press(buttons[label])
        use(clause.all)
        return True

    async def _confirm(self) -> None:
        clause, turns = self._clause, self._turns
        was_pressed, clause.verb.used = clause.verb.used, False
        own = self._button([clause.verb])
        buttons = {each.name: each for each in turns.screen.confirmers()}
        opened_it = buttons and own and self._first_seen.snapshot.control_at(own.found[0].point, ("button",))
        if own and own.found[0].kind == "button" and not (opened_it and was_pressed):
            await self._operate(own)
        elif buttons:
            name = await self._turns.questions.click(clause, [*buttons]) if len(buttons) > 1 else min(buttons)
            await self._press(buttons[name])
        elif not await turns.act(ENTER) or not await turns.until(turns.news):
            raise GiveUp("Filled in the form, but found no way to send it.")

    async def _press(self, button: Control) -> None:
        turns = self._turns
        changed = await turns.act(Named(verb="click", target=turns.screen.target_of(button)))
        if not changed and not await turns.until(turns.news):
            raise GiveUp(f'Clicked "{button.name}", and nothing changed.')

    async def _wheel(self, way: str, clicks: int, at: Point | None = None) -> bool:
        x, y = at or middle(self._turns.screen.snapshot)
        return await self._turns.act(Scroll(x=x, y=y, direction=way, clicks=clicks))

    async def _open(self, program: str) -> None:
        await Performer(split(f"open the {program}")[0], (), self._turns).run()

    async def _visit(self, address: Word) -> None:
        if not self._turns.screen.controls(*INPUTS):
            await self._open("browser")
        await self._turns.act(Press(keys=(self._turns.command_key, "l")))
        await dictate(self._turns, address.text)
        address.used = await self._turns.act(ENTER)

    async def _command(self, command: str) -> None:
        if not await self._turns.until(lambda: prompts(self._turns)):
            await self._open("terminal")
        if not await self._turns.until(lambda: prompts(self._turns)):
            raise GiveUp("No terminal is waiting for a command.")
        await dictate(self._turns, command)
        await enter(self._turns)

    def _button(self, wanted: list[Word]) -> Match | None:
        return binding.button(self._clause, self._turns.screen, wanted)

    def _is_asked(self) -> bool:
        """Return whether a dialog asks the very thing that the clause says to do: "Delete the file?"."""
        asks = re.compile(rf"(?i)(^|\bto ){re.escape(self._clause.verb.plain)}\b[^?]*\?$")
        screen = self._turns.screen
        return any(asks.search(text.text) for text in screen.texts) and bool(screen.controls("button"))

    def _number(self) -> float:
        """Return how far or how long. Give up on any other word, such as what to scroll to or to wait for."""
        words = [
            word.text for word in self._clause.left if word.plain.removesuffix("s") not in (*_WAYS, *_SECONDS, "time")
        ]
        if not re.fullmatch(r"(\d+(\.\d+)?)?", " ".join(words)):
            raise GiveUp(f'"{self._clause}" says more than which way, how far or how long.')
        return float(words[0]) if words else 0
