import os
import re

import pytest

from tests.support.form import open_form

collect_ignore = ["wine"]  # its conftest loads only in a Windows Python: see scripts/wine

_PERSONAL = re.compile(
    r".*_(API_KEY|BASE_URL|MODEL)|LM_API_TOKEN|MODEL_PROVIDER|(AZURE_OPENAI|DESKHAND|VNC|MCP|LANGSMITH|LANGCHAIN)_.*"
    r"|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS"
)


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the user's keys, display, keyring or files, or can reach a real provider."""
    if not request.node.get_closest_marker("live"):
        for name in filter(_PERSONAL.fullmatch, list(os.environ)):
            monkeypatch.delenv(name)
        monkeypatch.setenv("DESKHAND_LOOPBACK_ONLY", "1")
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("DESKHAND_HOME", str(home / "deskhand"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def form():
    """See `tests.support.form.Form`. `open_form(size)` gives one of another size."""
    with open_form() as opened:
        yield opened
