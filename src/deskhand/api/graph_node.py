"""Deskhand as one node of somebody else's LangGraph graph."""

from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack

from deskhand.api.starting import arun
from deskhand.settings import Options

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph


class TaskState(TypedDict):
    task: str
    result: NotRequired[dict[str, Any]]


def graph(**options: Unpack[Options]) -> "CompiledStateGraph[TaskState, None, TaskState, TaskState]":
    """Return a compiled graph that reads `task` from the state, runs it, and writes `result`.

    The options stay out of the state, so no password or secret reaches the caller's checkpointer.
    """
    from langchain_core.runnables import RunnableLambda
    from langgraph.graph import START, StateGraph

    from deskhand.api.blocking import run

    def work(state: TaskState) -> dict[str, Any]:
        return {"result": run(state["task"], **options).to_dict()}

    async def awork(state: TaskState) -> dict[str, Any]:
        return {"result": (await arun(state["task"], **options)).to_dict()}

    builder = StateGraph(TaskState)
    builder.add_node("deskhand", RunnableLambda(work, awork))
    builder.add_edge(START, "deskhand")
    return builder.compile(name="deskhand")
