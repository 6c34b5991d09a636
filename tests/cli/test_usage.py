"""These run with no display."""

import subprocess
import sys
from pathlib import Path

import pytest

from deskhand.cli.app import COMMANDS, main
from tests.support.cli import deskhand, deskhand_json

SERVER = ["--provider", "llamacpp", "--base-url", "http://127.0.0.1:9/v1"]


def test_help_loads_nothing_heavy():
    program = "import sys, deskhand.cli.app as cli\ntry: cli.main(['--help'])\nfinally: print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "run" in loaded
    assert not {"numpy", "pydantic", "langgraph", "openai", "anthropic", "cv2"} & set(loaded)


def test_playing_loads_nothing_for_models_learning_or_servers():
    program = "import sys, deskhand.cli.app as cli\ntry: cli.main(['play', 'none.yaml'])\nfinally: print(*sys.modules)"
    loaded = set(subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.split())
    ours = {f"deskhand.{name}" for name in ("agent", "learning", "servers", "models.open", "runs.memory")}
    assert "deskhand.routines.player" in loaded
    assert not loaded & {*ours, "httpx2", "jinja2", "openpyxl"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as ended:
        main([command, "--help"])
    assert (ended.value.code, f"deskhand {command}" in capsys.readouterr().out) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["Go", "--step-limit", "0"], "step_limit"),
        (["Go", "--timeout", "nan"], "timeout"),
        (["Go", "--timeout", "soon"], "--timeout"),
        (["Go", "--desktop", "nowhere"], "No desktop is stored"),
        (["Go", "--desktop", "host::99999"], "port"),
        (["Go", "--policy", "missing.yaml"], "missing.yaml"),
        (["Go", "--secret", "PIN"], "DESKHAND_SECRET_PIN"),
        (["Go", "--check", " "], "always pass"),
        (["Go", "--mask", "1,2"], "X,Y,WIDTH,HEIGHT"),
        (["Go", "--max-cost", "1"], "price"),
        (["Go", "--excluded-actions", "clik"], "Did you mean"),
        (["Go", "--runs-dir", "/proc/runs"], "/proc/runs"),
        (["Go", "--frobnicate"], "frobnicate"),
        (["  "], "A task is"),
        (["x" * 30_000], "20,000"),
    ],
)
def test_bad_usage_names_the_cause_and_leaves_no_run(arguments, says, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["run", *arguments, *SERVER])
    assert (ended.value.code, Path("runs").exists()) == (2, False)
    assert says in capsys.readouterr().err


def test_with_json_an_error_is_json_too():
    code, result = deskhand_json("run", "Go", "--provider", "nobody")
    assert (code, result["success"], "nobody" in result["error"]) == (2, False, True)


def test_with_no_task_and_nobody_to_ask():
    done = deskhand("run")
    assert (done.returncode, "No task" in done.stderr) == (2, True)


def test_reading_the_screen_leaves_no_telemetry_behind(monkeypatch):
    """With its telemetry on, ONNX Runtime keeps a device id and a queue of events under the home folder."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = (
        "import os, numpy, deskhand.screen.reader as screen, deskhand.core.frame as frame\n"
        "screen.ScreenReader().read(frame.Frame(numpy.zeros((40, 40, 3), 'uint8')))\n"
        "print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "1\n"
    assert list(Path.home().iterdir()) == []


@pytest.mark.parametrize(("line", "offered"), [("pl", "play"), ("run --prov", "--provider"), ("fleet wo", "worker")])
def test_bash_completes_commands_and_flags(line, offered, monkeypatch):
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert deskhand("--install-completion", "--shell", "bash").returncode == 0
    script = f"""source ~/.bashrc; COMP_WORDS=(deskhand {line}); COMP_CWORD={len(line.split())}
        $(complete -p deskhand | grep -oP '(?<=-F )\\S+'); echo "${{COMPREPLY[@]}}" """
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split() == [offered]
