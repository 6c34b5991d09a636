"""Take a task's clauses in order, and claim success only when each of their words is accounted for."""

import asyncio
import re
from collections.abc import Sequence

from deskhand.core.actions import Named, Press, Type
from deskhand.core.errors import ActionError
from deskhand.core.outcomes import Finish, Proposal, Step, Usage
from deskhand.models.base import BadReply, Model, Observation
from deskhand.models.planner.binding import Screen
from deskhand.models.planner.clauses import Clause, keys_of, split, with_secrets
from deskhand.models.planner.performer import Performer
from deskhand.models.planner.questions import Ask, Questions
from deskhand.models.planner.turns import GiveUp, Turns
from deskhand.screen import dialogs

LONGEST_TASK = 2000
_JUDGEMENT = re.compile(
    r"\b(if|unless|until|except|not(?! now)|but|other than|apart|besides|before|after"
    r"|every\w*|(some|any)thing|all|similar|opposite|most|least|\w+er than|(left|right) of"
    r"|(larg|small|bigg|high|low|old|new|long|short|cheap|earli|lat|great|clos|near)est"
    r"|(empty|blank|unchanged)$|(start|begin|end)\w* with|contain(s|ing)|^(increase|decrease|raise|lower|reduce))\b"
)
"""A condition, a comparison or a sum. Matching words gets these wrong and looks right, and so does a small model."""
_SETS = re.compile(r"[^:]*: (type .* into|select|check|uncheck) ")


class PlannedModel(Model):
    reads_text = True

    def __init__(self, ask: Ask) -> None:
        self._questions = Questions(ask)
        self._finish: Finish | None = None
        self._run: tuple[Turns, asyncio.Task[None]] | None = None

    async def propose(self, observation: Observation) -> Proposal:
        if self._finish:  # a pause came before it was heard
            return Proposal(finish=self._finish, usage=Usage())
        screen = await asyncio.to_thread(_read, observation)
        if not self._run:
            turns = Turns(screen, observation.system, self._questions)
            self._run = turns, asyncio.create_task(self._work(turns, observation))
        else:
            self._run[0].results.put_nowait((screen, observation.results))
        proposal = await self._run[0].proposals.get()
        usage, thought = self._questions.spent()
        if isinstance(proposal, Exception):
            raise proposal
        self._finish = proposal.finish
        return proposal.model_copy(update={"thought": thought, "usage": usage})

    async def close(self) -> None:
        if run := self._run:
            self._run = None
            run[1].cancel()

    async def _work(self, turns: Turns, observation: Observation) -> None:
        try:
            clauses, history = _plan(with_secrets(observation.task, observation.briefing)), list(observation.history)
            for number, clause in enumerate(clauses, 1):
                turns.heading = f"Part {number} of {len(clauses)}: {clause}"
                if not _is_behind(clause, number, history):
                    await Performer(clause, clauses[number:], turns).run()
            _require_finished(clauses[-1], turns)
            turns.proposals.put_nowait(Proposal(finish=Finish(done=True, text="\n".join(turns.answers))))
        except (GiveUp, BadReply, ActionError) as reason:
            turns.proposals.put_nowait(Proposal(finish=Finish(done=False, text=str(reason))))
        except Exception as error:  # raised again by `propose`, in the agent's own task
            turns.proposals.put_nowait(error)


def _read(observation: Observation) -> Screen:
    screen = Screen(observation.screen.read(observation.frame), observation.task)
    screen.rows()  # which reads every line, and must not do so on the event loop
    return screen


def _plan(task: str) -> list[Clause]:
    if len(task) > LONGEST_TASK or not (clauses := split(task)):
        raise GiveUp(f"This model follows spelled-out instructions of up to {LONGEST_TASK} characters.")
    for clause in clauses:
        dictated = clause.dictation() if clause.intent == "run" or clause.verb.plain == "type" else []
        plain = " ".join(w.plain for w in clause.all if w is clause.verb or not (w.is_name or w in dictated))
        if hard := _JUDGEMENT.search(plain):
            raise GiveUp(f'"{clause}" calls for judgement ("{hard[0]}"), which this model is too small for.')
        if clause.intent in ("scroll", "wait") and re.search(r" (click|hit|press|select|type|submit|save)\b", plain):
            raise GiveUp(f'"{clause}" holds two instructions. Put "then" between them.')
    return clauses


def _is_behind(clause: Clause, number: int, history: Sequence[Step]) -> bool:
    """Return whether a resumed run has done this clause. If it was under way, tick off what has been done."""
    for step in history:  # setting a control again does no harm
        if step.outcome == "unknown" or (step.at and step.number and not _SETS.match(step.reason)):
            raise GiveUp(f"This model cannot tell what came of `{step.action}`, which was sent before it took over.")
    done = [(int(m[1]), s.action) for s in history if s.outcome == "done" and (m := re.match(r"Part (\d+) ", s.reason))]
    if any(part > number for part, _ in done):
        return clause.intent != "ask"
    if not (own := [action for part, action in done if part == number and isinstance(action, Named | Type | Press)]):
        return False
    if clause.intent not in ("click", "type"):
        raise GiveUp(f'The run was cut off in the middle of "{clause}". This model cannot take that up.')
    for word in clause.words:
        word.used = any(re.search(rf"(?i)(?<!\w){re.escape(word.text)}(?!\w)", str(action)) for action in own)
    return len(own) >= len(keys_of(clause)) and any(word.used for word in clause.words) and not clause.missing


def _require_finished(last: Clause, turns: Turns) -> None:
    if turns.doubt:
        raise GiveUp(turns.doubt)
    snapshot, new = turns.screen.snapshot, turns.news()
    front, asks = dialogs.front(snapshot), any("?" in row for row in new) or last.intent == "other" or keys_of(last)
    if asks and last.intent != "ask" and any(re.search(r"\b(Cancel|No)\b", row) for row in new):
        raise GiveUp("The task does not say how to answer: " + (dialogs.quote(snapshot, front) if front else new[0]))
