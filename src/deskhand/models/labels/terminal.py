"""Run a command in a terminal, and know when it has finished: the prompt comes back."""

import re

from deskhand.core.actions import Press
from deskhand.models.labels import forms
from deskhand.models.labels.clause import Clause
from deskhand.models.labels.hands import GiveUp, Hands
from deskhand.models.labels.questions import Questions
from deskhand.models.labels.screen import Screen

_PROMPT = re.compile(r"^\S*(\w[@:;]\S*( [~/]\S*)?|\w\$|~)\s?[$#%>]?(?<=[$#%>])(\s|$)|^[$#%]\s?$|^PS \S+>")


def has_prompt(screen: Screen) -> bool:
    return any(_PROMPT.search(element.label) for element in screen.of("text", "link", "button"))


async def run(hands: Hands, command: str, by_model: bool = False) -> None:
    while not has_prompt(hands.screen):
        if not await hands.wait():
            raise GiveUp("No terminal is waiting for a command.")
    if hands.screen.menus:  # another window may have the keyboard
        await hands.click([e for e in hands.screen.elements if _PROMPT.search(e.label)][-1])
    await forms.type_into(hands, None, command, by_model)
    await enter(hands)


async def enter(hands: Hands) -> None:
    """Leaves what the command printed in `hands.output`."""
    await hands.act("run the command", Press(keys=("enter",)))
    hands.be_patient()
    while True:
        rows = hands.screen.rows(hands.new)
        prompts = [index for index, row in enumerate(rows) if _PROMPT.search(row)]
        # A command that opens a window, or closes the terminal, brings no prompt back.
        if prompts or hands.screen.menus != hands.before.menus or not has_prompt(hands.screen):
            hands.output = [row for row in rows[: prompts[-1] if prompts else 0] if not _PROMPT.search(row)]
            return
        if not await hands.wait():
            raise GiveUp("The command was started, but the prompt has not come back.")


async def improvise(clause: Clause, hands: Hands, questions: Questions) -> None:
    """The model writes the command. It is run only if it holds every name in the clause."""
    command = (await questions.command(str(clause))).strip()
    hands.thoughts.append(f"The model wrote the command: {command}")
    if "\n" in command or not clause.missing or not all(token.text in command for token in clause.missing):
        raise GiveUp(f'Nothing shows that `{command}` would do "{clause}", so it was not run. Give the command.')
    await run(hands, command, by_model=True)
    for token in clause.tokens:
        token.used = True
