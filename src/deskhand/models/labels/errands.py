"""How each sort of clause is carried out."""

import re
from collections.abc import Sequence

from deskhand.core.actions import MAX_SECONDS, Direction, Press, Scroll, Type, Wait
from deskhand.core.systems import command_key
from deskhand.models.labels import forms, reading, terminal
from deskhand.models.labels import vocabulary as words
from deskhand.models.labels.clause import Clause, Token
from deskhand.models.labels.hands import GiveUp, Hands
from deskhand.models.labels.matching import ALIKE, KIND, WHOLE, Match, mentions
from deskhand.models.labels.pointing import Pointer
from deskhand.models.labels.questions import Questions
from deskhand.models.labels.wording import split
from deskhand.models.listing import Element

_ENTER = Press(keys=("enter",))
_UNITS = {"millisecond": 0.001, "minute": 60, "min": 60, "hour": 3600}
_DIRECTIONS: dict[str, Direction] = {
    "up": "up", "top": "up", "down": "down", "bottom": "down", "left": "left", "right": "right",
}  # fmt: skip
_OPERATORS = {"plus": "+", "minus": "-", "times": "*", "x": "*", "×": "*", "multiplied": "*", "divided": "/", "÷": "/"}


class Errand:
    """`run` can be called again after `LookAgain`: what has been done is ticked off in the clause."""

    def __init__(self, clause: Clause, hands: Hands, questions: Questions, following: Sequence[Clause] = ()) -> None:
        self._clause, self._hands, self._questions, self._following = clause, hands, questions, following
        self._pointer = Pointer(clause, hands, questions)
        self._filled = False

    async def run(self) -> None:
        ways = {
            "click": self._click, "type": self._type, "run": self._run, "press": self._press, "visit": self._visit,
            "scroll": self._scroll, "wait": self._wait, "calculate": self._calculate, "ask": self._ask,
            "other": self._other,
        }  # fmt: skip
        await ways[self._clause.intent]()

    async def _click(self) -> None:
        clause = self._clause
        if not clause.missing and not any(token.used for token in clause.tokens):
            if not clause.left and clause.kind:
                await self._pointer.click_by_kind()
            else:
                await self._pointer.click(clause.left or clause.tokens[1:] or clause.tokens)
        while clause.missing:
            await self._pointer.click(clause.missing)
        if clause.verb.word in ("open", "launch", "start"):
            await self._until_it_opens()

    async def _until_it_opens(self) -> None:
        self._hands.be_patient()
        while not self._hands.new:
            if not await self._hands.wait():
                raise GiveUp(f'"{self._clause}" opened nothing that could be seen.')

    async def _open(self, program: str) -> None:
        await Errand(split(f"open the {program}")[0], self._hands, self._questions).run()

    async def _type(self) -> None:
        clause, hands = self._clause, self._hands
        said = clause.dictation()
        program = next((t.word for t in clause.tokens if t.word in ("editor", "terminal") and t not in said), None)
        if program and not hands.screen.pane:
            await self._open(program)
        while not (hands.screen.of("field", "list") or hands.screen.pane) and await hands.wait():
            pass
        if hands.answers and said and said[0].word in ("it", "that"):  # "read the code and type it into ..."
            said[0].text, said[0].quoted, said[0].name = hands.answers[-1], True, True
        if not self._filled and not program:
            self._filled = await forms.fill(clause, hands, self._questions, self._fields())
        if not self._filled and not any(forms.caption(clause, element) for element in hands.screen.of("list")):
            await self._dictate(clause.dictation())
        await self._choose_the_rest()

    async def _dictate(self, said: list[Token]) -> None:
        clause, screen = self._clause, self._hands.screen
        elsewhere = [t for t in clause.missing if t not in said and (t.quoted or not screen.shows(t.text))]
        aimed = clause.kind == "field" or clause.verb.word in ("set", "change", "replace", "fill", "append")
        if not said or not screen.pane or aimed or elsewhere:
            raise GiveUp(f'Found no place on the screen for "{clause}".')
        await forms.type_into(self._hands, None, clause.text_of(said))
        for token in (*said, *clause.missing):
            token.used = True

    def _fields(self) -> list[Element]:
        """A dialog that has just come up has the keyboard, so its fields are the ones meant."""
        fields, old = self._hands.screen.of("field"), self._hands.before.of("field")
        fresh = [field for field in fields if not any(field.rect.intersect(other.rect).area for other in old)]
        return fields if not fresh or any(forms.caption(self._clause, field) for field in fields) else fresh

    async def _choose_the_rest(self) -> None:
        """Words that went into no field are options to tick or to pick from a list, or else part of a title."""
        clause, screen = self._clause, self._hands.screen
        for token in clause.left:
            token.used = not token.quoted and any(mentions(e.label, token.text) for e in screen.of("text", "list"))
        if not self._filled and not clause.missing and clause.left and screen.of("list"):
            await self._pointer.click(clause.left)
        while clause.missing:
            await self._pointer.click(clause.missing)

    async def _run(self) -> None:
        said = self._clause.dictation()
        if not said or said[0].word in ("it", "the", "a"):
            raise GiveUp(f'Put the command in quotes: "{self._clause}" does not give one.')
        while not terminal.has_prompt(self._hands.screen) and await self._hands.wait():
            pass
        if not terminal.has_prompt(self._hands.screen):
            await self._open("terminal")
        await terminal.run(self._hands, self._clause.text_of(said))

    async def _press(self) -> None:
        clause, hands = self._clause, self._hands
        buttons = self._buttons(clause.tokens[1:])
        if buttons and buttons[0].score > WHOLE and not clause.says("key", "keys"):  # "press Delete"
            await self._click()
        elif clause.keys == [_ENTER.keys] and terminal.has_prompt(hands.screen):
            await terminal.enter(hands)
        else:
            changed = await hands.act(str(clause), *(Press(keys=chord) for chord in clause.keys))
            if not changed and not (await hands.wait() and hands.new):
                hands.doubt = f'Did "{clause}", and nothing changed.'

    async def _visit(self) -> None:
        hands = self._hands
        if not hands.screen.pane and not hands.screen.of("field"):
            await self._open("browser")
        await hands.act("go to the address bar", Press(keys=(command_key(hands.system), "l")))
        await forms.type_into(hands, None, max((token.text for token in self._clause.missing), key=len))
        await hands.act("open the address", _ENTER)
        await self._until_it_opens()

    def _amount(self) -> float:
        return next((float(t.text) for t in self._clause.tokens if re.fullmatch(r"\d+(\.\d+)?", t.text)), 0)

    async def _wait(self) -> None:
        unit = next((_UNITS[word] for t in self._clause.tokens if (word := t.word.removesuffix("s")) in _UNITS), 1)
        if (seconds := self._amount() * unit or max(2, unit)) > MAX_SECONDS:
            raise GiveUp(f'"{self._clause}" is longer than the limit of {MAX_SECONDS} s.')
        await self._hands.pause(Wait(seconds=seconds))

    async def _scroll(self) -> None:
        clause, hands = self._clause, self._hands
        # In "scroll the left pane down", the upright word is the one that says which way.
        direction = next((way for word, way in _DIRECTIONS.items() if clause.says(word)), "down")
        if not (spots := hands.screen.of("text") or hands.screen.of("area")):
            raise GiveUp("Found nothing to scroll.")
        x, y = spots[len(spots) // 2].rect.centre
        clicks = round(min(self._amount(), 100)) or (100 if clause.says("top", "bottom", "end") else 5)
        if not await hands.act(str(clause), Scroll(x=x, y=y, direction=direction, clicks=clicks)):
            hands.doubt = f'Did "{clause}", and nothing changed.'

    async def _calculate(self) -> None:
        """Not all of a keypad's signs can be read. Every calculator takes the keyboard."""
        # A word that is left out could change the sum, as "squared" does, so only filler is.
        said = [token for token in self._clause.left if token.word != "calculator"]
        spaced = " ".join(_OPERATORS.get(token.word, token.text) for token in said)
        sum_ = re.sub(r"(?<!\d) | (?!\d)", "", spaced)
        keypad = len({element.label for element in self._hands.screen.of("button")} & set("0123456789")) >= 5
        if not keypad or not re.fullmatch(r"[\d.()]+([-+*/][\d.()]+)+", sum_):
            raise GiveUp(f'"{self._clause}" needs a calculator on the screen, and a sum such as 12 * 7.')
        if not await self._hands.act("work out the sum", Type(text=f"{sum_}=")):
            raise GiveUp("The calculator did not take the keys.")

    async def _ask(self) -> None:
        self._hands.answers.append(await reading.answer(self._clause, self._hands, self._questions))

    async def _other(self) -> None:
        """A verb such as "save" or "register" is a button to find. Its values go into a form, before it or after."""
        clause, hands, verb = self._clause, self._hands, [self._clause.verb]
        closing = clause.verb.word in ("close", "quit", "exit")
        if clause.says("terminal", "shell") and not closing and not terminal.has_prompt(hands.screen):
            await self._open("terminal")
        shell = mentions(clause.task, "terminal") or mentions(clause.task, "shell")  # not one that happens to be open
        if shell and terminal.has_prompt(hands.screen) and not closing and not self._buttons(verb):
            await terminal.improvise(clause, hands, self._questions)
            return
        if not self._filled and not clause.verb.used and not await self._fill_form():
            await self._click_objects()
            denial = [token for token in clause.tokens if token.word == "without"]
            if not (denial and self._pointer.visible(denial)) and not self._is_asked():
                await self._pointer.click(verb)
            clause.verb.used = True
            if denial and await self._appears(denial):
                await self._pointer.click(denial)
            elif self._is_asked():
                await self._confirm()
        while clause.missing and not await self._fill_form():
            if not await hands.wait():
                raise GiveUp(f'Found no place on the screen for "{clause.missing[0].text}".')
        if self._filled and not self._sent_by_what_follows():
            await self._confirm()

    def _is_asked(self) -> bool:
        """Whether a dialog asks the very thing that the clause says to do: "Delete the file?"."""
        for question in (e.label for e in self._hands.screen.of("text") if e.label.endswith("?")):
            verbs = [word for word in re.findall(r"[a-z']+", question.lower()) if word in words.VERBS and word != "do"]
            if verbs[:1] == [self._clause.verb.word] and not words.REASONING.search(question):
                return bool(self._confirmers() or self._buttons([self._clause.verb]))
        return False

    async def _appears(self, wanted: Sequence[Token]) -> bool:
        while not self._pointer.visible(wanted):
            if not await self._hands.wait():
                return False
        return True

    async def _click_objects(self) -> None:
        """In "delete notes.txt" the name is something to click. In "save it as notes.txt" it is something to type."""
        clause = self._clause
        leads = [t.start for t in clause.tokens if t.word in ("as", "to", "for", "with", "named", "called", "open")]
        while objects := [token for token in clause.missing if token.start < min(leads, default=token.end)]:
            if len(self._buttons([clause.verb])) > 1 or self._is_asked():  # the name says which row, or which dialog
                for token in objects:
                    token.place = True
            else:
                await self._pointer.click(objects)

    def _buttons(self, wanted: Sequence[Token]) -> list[Match]:
        return [m for m in self._pointer.visible(wanted) if m.element.kind == "button" and m.score >= ALIKE]

    def _confirmers(self) -> list[Match]:
        buttons = self._hands.screen.of("button")
        return [Match(button, (), KIND) for button in buttons if button.label.lower().rstrip("!.") in words.CONFIRMING]

    async def _fill_form(self) -> bool:
        clause, fields = self._clause, self._fields()
        named = clause.verb.word in ("search", "look", "answer") or any(forms.caption(clause, each) for each in fields)
        if named or (clause.missing and (self._confirmers() or self._buttons([clause.verb]))):
            self._filled = await forms.fill(clause, self._hands, self._questions, fields)
            if self._filled:
                await self._choose_the_rest()
        return self._filled

    def _sent_by_what_follows(self) -> bool:
        """Whether a later clause presses a button of this form, as in "register Ann, tick VIP and click OK"."""
        ahead = [(Pointer(clause, self._hands, self._questions), clause) for clause in self._following]
        found = [match for pointer, clause in ahead for match in pointer.visible(clause.tokens)]
        entered = any(clause.keys == [_ENTER.keys] for clause in self._following[:1])
        return entered or any(m.element.kind == "button" and m.element.label.lower() in words.CONFIRMING for m in found)

    async def _moves_on(self) -> bool:
        """In a field of several lines, Enter moves only the caret."""
        while self._hands.screen.rows() == self._hands.before.rows():
            if not await self._hands.wait():
                return False
        return True

    async def _confirm(self) -> None:
        clause = self._clause
        clause.verb.used = False
        if buttons := self._buttons([clause.verb]) or self._confirmers():
            await self._pointer.click_one_of(buttons, f"confirm ({clause.verb.word})")
        elif not await self._hands.act("confirm", _ENTER) or not await self._moves_on():
            raise GiveUp("Filled in the form, but found no way to send it.")
        clause.verb.used = True
