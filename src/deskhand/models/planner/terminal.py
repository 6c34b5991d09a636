"""Type where the keyboard is, and run a command at a shell's prompt."""

import re

from deskhand.core.actions import Press, Type
from deskhand.models.planner.turns import STARTING, GiveUp, Turns
from deskhand.screen import dialogs, values

ENTER = Press(keys="enter")

_PROMPT = re.compile(r"^\S*(\w[@:;]\S*( [~/]\S*)?|\w\$|~)\s?[$#%>]?(?<=[$#%>])(\s|$)|^[$#%]\s?$|^PS \S+>")


def prompts(turns: Turns) -> bool:
    """Return whether the window in front shows a shell's prompt."""
    front, texts = dialogs.front(turns.screen.snapshot), turns.screen.texts
    return any(_PROMPT.search(each.text) and (not front or front.rect.contains(each.rect.centre)) for each in texts)


async def dictate(turns: Turns, text: str) -> None:
    """Type the text, and see it arrive."""
    unreadable = "{{secret:" in text or not text.isascii()
    changed = await turns.act(Type(text=text))
    if not await turns.until(lambda: changed and (unreadable or values.is_echoed(turns.screen.snapshot.texts, text))):
        raise GiveUp(f'Typed "{text}", but it does not show on the screen.')


async def enter(turns: Turns) -> None:
    """Run what has been typed at a prompt. It has finished when the prompt comes back, or the terminal has gone."""
    await turns.act(ENTER)
    turns.waits = [*STARTING]
    if not await turns.until(lambda: any(map(_PROMPT.search, turns.news())) or not prompts(turns)):
        raise GiveUp("The command was started, but the prompt has not come back.")
    turns.output = [row for row in turns.news() if not _PROMPT.search(row)]
