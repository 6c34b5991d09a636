"""Conversion and llama.cpp, on a tiny model of random weights."""

import asyncio
import json
import subprocess
import sys

import httpx2
import numpy as np
import pytest

from deskhand.core.errors import ModelError, UsageError
from deskhand.models.base import ModelSettings
from deskhand.models.embedded import open_embedded
from deskhand.models.embedded.convert import convert
from deskhand.models.embedded.engine import Engine
from deskhand.models.wire import object_of
from tests.support import tiny_llama

QUESTION = [{"role": "user", "content": "Which?"}]


@pytest.fixture
def weights(tmp_path, request):
    made = tiny_llama.write(tmp_path / "tiny", model_type=getattr(request, "param", "llama"))
    convert(tmp_path / "tiny", tmp_path / "tiny.gguf")
    return made


@pytest.fixture
async def engine(weights, tmp_path):
    started = Engine(tmp_path / "tiny.gguf", tmp_path / "states", threads=1)
    await started.start()
    yield started
    await started.close()


@pytest.mark.parametrize("weights", ["llama", "smollm3"], indirect=True)
async def test_a_converted_model_computes_what_the_original_does(engine, weights):
    tokens = [40, 77, 12, 200, 91, 5, 133, 64]
    reply = await engine._post("/completion", {"prompt": tokens, "n_predict": 1, "n_probs": 30, "temperature": 0})
    top = reply["completion_probabilities"][0]["top_logprobs"]
    expected = tiny_llama.logits(weights, tokens)[[each["id"] for each in top]]
    difference = np.array([each["logprob"] for each in top]) - expected
    assert np.ptp(difference) < 0.2 < np.ptp(expected)


async def test_even_a_random_model_is_held_to_the_labels(engine):
    labels = ['Save "all"', "Größe \\ 大", "{{secret:PIN}}"]
    text, usage = await engine.chat(QUESTION, object_of({"click": {"type": "string", "enum": labels}}))
    assert json.loads(text)["click"] in labels
    assert usage.model_calls == 1 and usage.input_tokens > 0 and usage.cost_usd == 0


async def test_its_port_is_no_use_without_the_key(engine):
    async with httpx2.AsyncClient(trust_env=False) as client:
        address = engine._server.listening_address
        reply = await client.post(f"{address}/v1/chat/completions", json={"messages": QUESTION})
    assert address.startswith("http://127.0.0.1:") and reply.status_code == 401


async def test_a_prompt_past_the_context_is_refused_by_name(engine):
    with pytest.raises(ModelError, match="too long"):
        await engine.chat([{"role": "user", "content": "x" * 6000}], object_of({}))


async def test_the_opening_is_read_once_and_a_damaged_copy_is_ignored(engine, tmp_path):
    opening = [{"role": "system", "content": "Be brief."}]
    assert not await engine.recall(opening)
    await engine.warm(opening)
    assert await engine.recall(opening)
    assert not await engine.recall([{"role": "system", "content": "Be long."}])
    (state,) = (tmp_path / "states").iterdir()
    state.write_bytes(state.read_bytes()[:100])
    assert not await engine.recall(opening)
    assert await engine.chat(QUESTION, object_of({"a": {"enum": ["b"]}}))


def test_a_cancelled_call_returns_and_the_process_exits_cleanly(weights, tmp_path):
    script = """
import asyncio, pathlib
from deskhand.models.embedded.engine import Engine
async def main():
    engine = Engine(pathlib.Path("tiny.gguf"), pathlib.Path("states"), threads=1)
    await engine.start()
    endless = {"prompt": "a", "n_predict": 4000, "ignore_eos": True}
    calls = [asyncio.create_task(engine._post("/completion", endless)) for _ in range(20)]
    await asyncio.sleep(0.2)
    print(any([call.cancel() for call in calls]))
    await asyncio.gather(*calls, return_exceptions=True)
    await engine.close()
asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "True\n", "")


@pytest.mark.parametrize(
    ("changes", "cause"), [({"model_type": "qwen2"}, "'qwen2'"), ({"rope_scaling": {"factor": 8}}, "scaled positions")]
)
def test_a_model_that_would_be_converted_wrongly_is_refused(tmp_path, changes, cause):
    tiny_llama.write(tmp_path, **changes)
    with pytest.raises(ModelError, match=cause):
        convert(tmp_path, tmp_path / "out.gguf")


async def test_a_folder_is_converted_once(tmp_path):
    tiny_llama.write(tmp_path / "tiny")
    said = []
    for _ in range(2):
        model = open_embedded(ModelSettings(model="tiny", env={"DESKHAND_HOME": "home", "DESKHAND_THREADS": "1"}))
        await model.start(said.append)
        await model.close()
    assert [line.split()[0] for line in said] == ["Converting", "Letting"]


async def test_a_cut_off_file_is_an_error_and_leaves_nothing_behind(weights, tmp_path):
    for name in ("tiny/model.safetensors", "tiny.gguf"):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:9000])
    for name in ("tiny", "tiny.gguf"):
        model = open_embedded(ModelSettings(model=name, env={"DESKHAND_HOME": "home"}))
        with pytest.raises(UsageError, match="damaged"):
            await model.start(print)
        await model.close()
    assert not [path for path in (tmp_path / "home").rglob("*") if path.suffix in (".gguf", ".partial")]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (ModelSettings(model="models/missing.gguf"), "There is no model"),
        (ModelSettings(model="a" * 300), "Cannot read the model"),
        (ModelSettings(model="llama3"), "OWNER/NAME"),
        (ModelSettings(model=__file__), "not a GGUF file"),
        (ModelSettings(env={"DESKHAND_THREADS": "many"}), "DESKHAND_THREADS"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_loaded(settings, cause):
    with pytest.raises(UsageError, match=cause):
        open_embedded(settings)


async def test_a_missing_system_library_is_named_before_any_download(tmp_path, monkeypatch):
    (tmp_path / "xllamacpp.py").write_text("raise ImportError('libgomp.so.1: cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xllamacpp", raising=False)
    tiny_llama.write(tmp_path / "tiny")
    said = []
    with pytest.raises(UsageError, match="apt-get install libgomp1"):
        await open_embedded(ModelSettings(model="tiny", env={"DESKHAND_HOME": "home"})).start(said.append)
    assert not said


async def test_cancelling_the_start_stops_the_conversion(tmp_path):
    tiny_llama.write(tmp_path / "tiny")
    model = open_embedded(ModelSettings(model="tiny", env={"DESKHAND_HOME": "home"}))
    starting = asyncio.create_task(model.start(lambda _message: starting.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await starting
    await model.close()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert not list((tmp_path / "home").rglob("*.partial"))
