import os
from pathlib import Path

import pytest

from deskhand.core.errors import UsageError
from deskhand.settings import Options, Settings


def write_config(text):
    folder = Path(os.environ["DESKHAND_HOME"])
    folder.mkdir(exist_ok=True)
    (folder / "config.toml").write_text(text)


def test_every_option_is_a_setting():
    for_workers = {"prune_older_than", "prune_keep"}
    assert Options.__annotations__.keys() == Settings.model_fields.keys() - for_workers


def test_an_argument_beats_the_environment_beats_dotenv_beats_the_config_file(monkeypatch):
    assert Settings.load({}).step_limit == 40
    write_config("version = 1\nstep-limit = 4")
    assert Settings.load({}).step_limit == 4
    Path(".env").write_text("DESKHAND_STEP_LIMIT=3")
    assert Settings.load({}).step_limit == 3
    monkeypatch.setenv("DESKHAND_STEP_LIMIT", "2")
    assert Settings.load({}).step_limit == 2
    assert Settings.load({"step_limit": 1}).step_limit == 1


def test_a_standing_server_is_not_used_for_another_provider():
    write_config('provider = "llamacpp"\nbase_url = "http://127.0.0.1:9/v1"\nmodel = "mine"')
    assert Settings.load({}).model == "mine"
    assert Settings.load({"provider": "openai"}).base_url is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_as_people_save_it(encoding):
    Path(".env").write_bytes('# mine\r\nexport A = "é ${HOME}"\r\n\r\nB=p#ss # note\r\n'.encode(encoding))
    env = Settings.load({}).env
    assert (env["A"], env["B"], "A" in os.environ) == ("é ${HOME}", "p#ss", False)


def test_mistakes_are_named():
    with pytest.raises(UsageError, match="Did you mean 'step_limit'"):
        Settings.load({"steplimit": 3})
    write_config("timeot = 3")
    with pytest.raises(UsageError, match=r"config\.toml.*Did you mean 'timeout'"):
        Settings.load({})
    Path(".env").write_text('A=1\n\nKEY="sk-open')
    with pytest.raises(UsageError, match="line 3") as error:
        Settings.load({})
    assert "sk-open" not in str(error.value)
