"""A script, and no model, that knows which named actions solve some of the development half's tasks.

It shows what the reading of the screen and the verbs allow, if every choice were right. Any other task fails.
"""

import re

from deskhand.core.actions import Named
from deskhand.core.outcomes import Finish, Proposal, Proposed, Usage
from deskhand.models.base import Model, Observation


def click(text, kind="button", **more):
    return Named(verb="click", target={"text": text, "kind": kind, **more})


def fill(target, text):
    return Named(verb="fill", target=target, text=text)


FIELD, SUBMIT = {"kind": "field", "nth": 1}, click("Submit")
SCRIPTS = {
    r'Click on the "(.+)" button\.': lambda name: [click(name, nth=1)],
    r"Click the (cancel) button\.": lambda name: [click(name)],
    r"Click button (\w+)\.": lambda name: [click(name)],
    r"Click button (\w+), then click button (\w+)\.": lambda *names: map(click, names),
    r'Click the button in the dialog box labeled "(.+)"\.': lambda name: [click(name)],
    r'(?:Click|Switch between the tabs to find and click) on the link "(.+)"\.': lambda name: [click(name, "link")],
    r"Select nothing and click Submit\.": lambda: [SUBMIT],
    r"Select (\S+) from the scroll list and click Submit\.": lambda name: [click(name, "text"), SUBMIT],
    r"Select (-?\d+) with the spinner and hit Submit\.": lambda value: [fill("Select a value", value), SUBMIT],
    r"Select ((?:\S+, )*\S+) and click Submit\.": lambda names: [
        *(Named(verb="check", target=name) for name in names.split(", ")),
        SUBMIT,
    ],
    r'Enter "(.+)" into the text field and press Submit\.': lambda text: [fill(FIELD, text), SUBMIT],
    r"Focus into the textbox\.": lambda: [Named(verb="click", target=FIELD)],
    r"Expand the section below and click submit\.": lambda: [Named(verb="click", target="Section *"), SUBMIT],
    r'Enter the username "(.+)" and the password "(.+)" into.*': lambda name, password: [
        fill("Username", name),
        fill("Password", password),
        click("Login"),
    ],
    r"Search for (\w+) movies directed by (\w+) from year (\d+)\.": lambda *values: [
        *map(fill, ("Genre", "Director", "Year"), values),
        SUBMIT,
    ],
}


class Scripted(Model):
    provider, name, reads_text = "baseline", "scripted", True

    async def propose(self, observation: Observation) -> Proposal:
        for pattern, script in SCRIPTS.items() if not observation.history else ():
            if found := re.fullmatch(pattern, observation.task):
                actions = tuple(Proposed(action=action) for action in script(*found.groups()))
                return Proposal(actions=actions, finish=Finish(done=True), usage=Usage())
        missed = [f"{step.action}: {step.effect}" for step in observation.history if step.outcome != "done"]
        return Proposal(finish=Finish(done=False, text=missed[0] if missed else "There is no script."), usage=Usage())
