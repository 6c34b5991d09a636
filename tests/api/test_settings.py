import os
from pathlib import Path

import pytest

from deskhand.core.errors import UsageError
from deskhand.settings import for_journal, load_settings


def write_config(text):
    folder = Path(os.environ["DESKHAND_HOME"])
    folder.mkdir(exist_ok=True)
    (folder / "config.toml").write_text(text)


def test_options_are_filled_in_and_the_journal_gets_nothing_private():
    given = {"password": "hush", "policy": "rules.yaml", "masks": [[1, 2, 3, 4]], "secrets": {"PIN"}, "timeout": None}
    settings = load_settings(given)
    assert (settings["timeout"], settings["seed"], settings["runs_dir"]) == (300, None, Path("runs"))
    assert settings["chosen"] == {"password", "policy", "masks", "secrets"}
    stored = for_journal(settings)
    assert (stored["policy"], stored["masks"]) == (str(Path("rules.yaml").absolute()), [[1, 2, 3, 4]])
    assert (stored["secrets"], "hush" in str(stored)) == (["PIN"], False)


def test_an_argument_beats_the_environment_beats_dotenv_beats_the_config_file(monkeypatch):
    assert load_settings({})["step_limit"] == 40
    write_config("version = 1\nstep-limit = 4")
    assert load_settings({})["step_limit"] == 4
    Path(".env").write_text("DESKHAND_STEP_LIMIT=3")
    assert load_settings({})["step_limit"] == 3
    monkeypatch.setenv("DESKHAND_STEP_LIMIT", "2")
    assert load_settings({})["step_limit"] == 2
    assert load_settings({"step_limit": 1})["step_limit"] == 1


def test_a_standing_server_is_not_used_for_another_provider():
    write_config('provider = "llamacpp"\nbase_url = "http://127.0.0.1:9/v1"\nmodel = "mine"')
    assert load_settings({})["model"] == "mine"
    assert load_settings({"provider": "openai"})["base_url"] is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_as_people_save_it(encoding):
    Path(".env").write_bytes('# mine\r\nexport A = "é ${HOME}"\r\n\r\nB=p#ss # note\r\n'.encode(encoding))
    env = load_settings({})["env"]
    assert (env["A"], env["B"], "A" in os.environ) == ("é ${HOME}", "p#ss", False)


def test_mistakes_are_named():
    with pytest.raises(UsageError, match="Did you mean 'step_limit'"):
        load_settings({"steplimit": 3})
    write_config("timeot = 3")
    with pytest.raises(UsageError, match=r"config\.toml.*Did you mean 'timeout'"):
        load_settings({})
    Path(".env").write_text('A=1\n\nKEY="sk-open')
    with pytest.raises(UsageError, match="line 3") as error:
        load_settings({})
    assert "sk-open" not in str(error.value)
