"""Find what a clause names, on the screen or behind a menu, a list or a scroll, and click it."""

from collections.abc import Sequence

from deskhand.core.actions import Press, Scroll
from deskhand.core.systems import command_key
from deskhand.models.labels import vocabulary as words
from deskhand.models.labels.clause import Clause, Token
from deskhand.models.labels.hands import GiveUp, Hands
from deskhand.models.labels.matching import ALIKE, Match, best_matches, by_kind, mentions, single_out
from deskhand.models.labels.questions import MOST_TRIES, Questions
from deskhand.models.labels.screen import by_name, fold
from deskhand.models.listing import Element
from deskhand.screen.parts import in_reading_order

_MOST_LABELS = 6
_MOST_BUTTONS = 9
_MOST_SCROLLS = 6


class Pointer:
    def __init__(self, clause: Clause, hands: Hands, questions: Questions) -> None:
        self._clause, self._hands, self._questions = clause, hands, questions

    def visible(self, wanted: Sequence[Token]) -> list[Match]:
        return best_matches(self._clause, self._hands.screen, wanted)

    async def click(self, wanted: Sequence[Token]) -> None:
        """Click a label that accounts for some of the `wanted` words, or give up."""
        matches = await self._search(wanted)
        if not matches and self._clause.intent in ("click", "other") and await self._paraphrase():
            return
        if not matches:
            raise GiveUp(f'Found nothing on the screen for "{" ".join(token.text for token in wanted)}".')
        await self.click_one_of(matches)

    async def _paraphrase(self) -> bool:
        """No label shares a word with "get a paper copy". The model is trusted if it picks Print from the list in
        either order, and then says that the two mean the same. Offered "none of these", it always takes that.
        """
        clause, screen = self._clause, self._hands.screen
        buttons = [e for e in screen.of("button") if len(e.label) > 2]
        labels = [button.label for button in buttons]
        if clause.missing or not 2 <= len(labels) == len(set(labels)) <= _MOST_BUTTONS:
            return False
        picks = {await self._questions.click(str(clause), order) for order in (labels, labels[::-1])}
        label = picks.pop()
        vague = label.lower() in words.ALIKE[0]  # to a small model, Submit means anything
        if picks or vague or not await self._questions.same(str(clause), label):
            self._hands.thoughts.append("The model is not sure that any button means this.")
            return False
        self._hands.thoughts.append(f'The model twice chose "{label}" as meaning this.')
        await self._operate(buttons[labels.index(label)], by_model=True)
        for token in clause.tokens:
            token.used = True
        return True

    async def click_by_kind(self) -> None:
        while not (matches := by_kind(self._clause, self._hands.screen)):
            if not await self._hands.wait():
                raise GiveUp(f'Found nothing on the screen for "{self._clause}".')
        await self.click_one_of(matches)

    async def click_one_of(self, matches: Sequence[Match], instruction: str = "") -> None:
        clause, hands = self._clause, self._hands
        for token in clause.tokens:
            if token.name and token.place and not token.used and not hands.screen.shows(token.text.removesuffix("'s")):
                raise GiveUp(f'"{token.text}" is not on the screen, so "{clause}" could hit the wrong thing.')
        if asked := bool(matches[0].tokens or instruction):
            label = await self._choose(
                instruction or self._instruction(matches[0]), [match.element for match in matches]
            )
            matches = [match for match in matches if match.element.label == label]
        match = single_out(clause, hands.screen, matches)
        if match is None:
            raise GiveUp(f'"{clause}" fits {len(matches)} things on the screen, and nothing tells them apart.')
        await self._operate(match.element, by_model=asked)
        match.tick_off()

    def _instruction(self, match: Match) -> str:
        """The clause, or only its next item where it lists several: the model clicks one thing at a time."""
        clause = self._clause
        others = [token for token in clause.tokens[1:] if token.name and token not in match.tokens]
        return f"click {clause.between(list(match.tokens))}" if others else str(clause)

    async def _choose(self, instruction: str, grounded: Sequence[Element]) -> str:
        """The model picks from the labels nearby. A pick that the task gives no grounds for is refused."""
        anchor = grounded[0].rect.centre
        others = [e for e in self._hands.screen.targets if e.kind != "text" or grounded[0].kind == "text"]
        others = [e for e in others if 1 < len(e.label) <= 30 and fold(e.label) != fold(grounded[0].label)]
        others.sort(key=lambda e: abs(e.rect.centre.x - anchor.x) + abs(e.rect.centre.y - anchor.y))
        labels = list(dict.fromkeys(e.label for e in in_reading_order([*grounded, *others][:_MOST_LABELS])))
        for _ in range(MOST_TRIES):
            label = await self._questions.click(instruction, labels)
            if label in (element.label for element in grounded):
                self._hands.thoughts.append(f'The model chose "{label}".')
                return label
            self._hands.thoughts.append(f'The model chose "{label}", which the task gives no grounds for.')
            labels.remove(label)
        raise GiveUp(f'The model found nothing to click for "{self._clause}".')

    async def _operate(self, element: Element, by_model: bool) -> None:
        clause, hands = self._clause, self._hands
        wanted = not clause.says(*words.SWITCHING_OFF)
        switching = element.checked is not None and clause.verb.word not in ("click", "toggle", "press")
        if clause.verb.word in ("tick", "untick", "uncheck") and not switching:
            raise GiveUp(f'Cannot see whether "{element.label}" is ticked.')
        if switching and element.checked == wanted:
            hands.thoughts.append(f'"{element.label}" is already {"on" if wanted else "off"}.')
            return
        before = hands.screen
        # In a plain list, a second click would drop the first selection.
        several = clause.verb.word == "select" and clause.says(",", "and") and any(t.used for t in clause.tokens)
        changed = await hands.click(
            element,
            by_model=by_model,
            clicks=1 + clause.says("double-click"),
            button="right" if clause.says("right-click") else "left",
            hold=(command_key(hands.system),) if several and element.kind not in ("checkbox", "radio") else (),
        )
        while not changed and element.kind != "field" and hands.screen.rows() == before.rows():
            if not await hands.wait():
                hands.doubt = f'Clicked "{element.label}", and nothing changed.'
                if element.kind != "button" or clause.intent != "click":
                    raise GiveUp(hands.doubt)
                break  # a button that the task names may work in silence, but the run cannot end on one
        now = [e for e in hands.screen.of("checkbox", "radio") if e.rect.contains(element.rect.centre)]
        if switching and now and now[0].checked != wanted:
            raise GiveUp(f'Clicked "{element.label}", but it is still {"off" if wanted else "on"}.')

    async def _search(self, wanted: Sequence[Token]) -> list[Match]:
        """A match by only part of a label is kept until the menus have shown that there is no better one."""
        hands = self._hands
        matches = self.visible(wanted)
        if matches and (matches[0].score >= ALIKE or matches[0].element.kind != "text" or not hands.screen.menus):
            return matches
        places = [token for token in self._clause.tokens if token.place and not token.used and not token.filler]
        if way := [match for match in self.visible(places) if self._opens(match)]:  # "... from the View menu"
            way[0].tick_off()
            await hands.click(way[0].element)
        while not (found := self.visible(wanted)) and await hands.wait():
            pass
        if found and (way or not matches):
            return found
        return (
            await self._in_panels(wanted)
            or await self._in_lists(wanted)
            or await self._in_menus(wanted)
            or self.visible(wanted)
            or await self._below(wanted)
        )

    def _opens(self, match: Match) -> bool:
        named = self._clause.says("menu", "tab", "section", "under")
        return match.score >= ALIKE and (
            named or match.element.kind == "list" or match.element in self._hands.screen.menus
        )

    async def _in_panels(self, wanted: Sequence[Token]) -> list[Match]:
        """Only where the clause says to look through them, and they are called what it calls them."""
        names = [words.PANELS[token.word] for token in self._clause.tokens if token.word in words.PANELS]
        labels = [e.label for e in self._hands.screen.targets if any(mentions(e.label, name) for name in names)]
        for label in labels[:_MOST_LABELS]:
            if panels := [element for element in self._hands.screen.targets if fold(element.label) == fold(label)]:
                await self._hands.click(panels[0])
                if found := self.visible(wanted):
                    return found
        return []

    async def _in_lists(self, wanted: Sequence[Token]) -> list[Match]:
        hands = self._hands
        lists = sorted(hands.screen.of("list"), key=lambda e: not mentions(str(self._clause), e.label))
        for element in lists[:4]:
            if await hands.click(element):
                if found := self._appeared(wanted):
                    for token in self._clause.tokens:
                        token.used = token.used or (
                            token not in found[0].tokens and mentions(element.label, token.text)
                        )
                    return found
                await hands.act("close the list", Press(keys=("escape",)))
        return []

    async def _in_menus(self, wanted: Sequence[Token]) -> list[Match]:
        hands = self._hands
        menus = by_name(hands.screen.menus)
        if not menus:
            return []
        first = await self._questions.click(f"open the menu that has: {self._clause}", list(menus))
        hands.thoughts.append(f'The model looks in "{first}" first.')
        for name in dict.fromkeys([first, *menus]):
            if await hands.click(menus[name], by_model=name == first) and hands.new:
                if found := self._appeared(wanted):
                    return found
                await hands.act("close the menu", Press(keys=("escape",)))
        return []

    def _appeared(self, wanted: Sequence[Token]) -> list[Match]:
        return [match for match in self.visible(wanted) if match.score >= ALIKE or match.element in self._hands.new]

    async def _below(self, wanted: Sequence[Token]) -> list[Match]:
        hands = self._hands
        for _ in range(_MOST_SCROLLS):
            spots = [element.rect.centre for element in hands.screen.of("text", "link", "checkbox", "radio")]
            if not spots:
                break
            x, y = spots[len(spots) // 2]  # never over a list or a number box, whose value the wheel would change
            if not await hands.act("look further down", Scroll(x=x, y=y, direction="down", clicks=3)) or not hands.new:
                break
            if found := self.visible(wanted):
                return found
        return []
