import json
import netrc
import os
import stat
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import keyring
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keyring.backend import KeyringBackend

from deskhand.core.errors import UsageError
from deskhand.safety.credentials import Store, resolve
from tests.support.cli import deskhand, deskhand_json
from tests.support.vnc_servers import PASSWORD, free_port, tigervnc


@pytest.fixture
def env():
    return {"HOME": os.environ["HOME"]}


@pytest.fixture
def store(env):
    return Store(env)


@pytest.fixture
def ring():
    class InMemory(KeyringBackend):
        priority = -1

        def get_password(self, service, user):
            return entries.get((service, user))

        def set_password(self, service, user, secret):
            entries[service, user] = secret

        def delete_password(self, service, user):
            del entries[service, user]

    entries, before = {}, keyring.get_keyring()
    keyring.set_keyring(InMemory())
    yield entries
    keyring.set_keyring(before)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    st.lists(st.sampled_from([" ", '"', "'", "#", "\\", "machine", "password", "\t"]) | st.text(max_size=2), min_size=1)
    .map("".join)
    .filter(lambda text: text and not set(text) & set("\r\n\0"))
)
def test_any_password_comes_back_exactly_here_and_from_a_netrc_reader(password):
    with tempfile.TemporaryDirectory() as home:
        store = Store({"HOME": home})
        for name in ("a", "b c", "d"):
            store.set(name, "host::1", password)
        store.delete("a")
        assert [(entry.name, entry.password) for entry in store.list()] == [("b c", password), ("d", password)]
        assert netrc.netrc(store.file).authenticators("d") == ("host::1", "", password)


def test_editing_one_entry_leaves_the_rest_of_the_file_alone(store):
    others = "# my machines\nmachine prod2\n  login two::5902\n  password prod # the same\n"
    store.file.write_text(
        f"{others}machine prod login one::5901 password old\nmachine prod\nlogin one::1\npassword older\n"
    )
    assert store.get("prod").password == "older"  # the last duplicate
    store.set("prod", "one::5901", "new")
    assert "old" not in store.file.read_text() and store.get("prod").password == "new"
    assert store.delete("prod") and not store.delete("prod")
    assert store.file.read_text().strip() == others.strip()
    assert stat.S_IMODE(store.file.stat().st_mode) == 0o600


def test_files_that_vnc_use_wrote_without_quoting(store):
    store.file.write_bytes(
        b"machine a\r\nlogin a::1\r\npassword \r\n\r\nmachine b\nlogin b\npassword two words\n\n"
        b"machine c\nlogin c::1\npassword #hash\ndefault login other::1 password never\n"
    )
    assert [(entry.name, entry.password) for entry in store.list()] == [("a", None), ("b", "two words"), ("c", "#hash")]


def test_a_damaged_file_is_named_and_never_rewritten(store):
    store.file.write_text(text := "machine a\nlogin a::1\nhush\n")
    with pytest.raises(UsageError, match="line 3") as refused:
        store.set("b", "b::1", "pw")
    assert "hush" not in str(refused.value) and store.file.read_text() == text


def test_a_failed_write_loses_nothing(store, monkeypatch):
    store.set("a", "a::1", "pw")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match="No space"):
        store.set("a", "a::1", "new")
    assert store.get("a").password == "pw"
    assert not any("new" in path.read_text() for path in store.file.parent.glob(".vnc*"))


def test_writers_at_the_same_time_all_land(env):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: Store(env).set(f"vm{number}", f"h:{number}", "pw"), range(24)))
    assert len(Store(env).list()) == 24


def test_the_keyring_comes_first_and_takes_over_a_rotated_password(store, ring, env):
    store.file.write_text("machine prod login one::1 password old\n")
    ring["vnc-use", "older"] = json.dumps({"server": "two::2", "password": "theirs"})
    assert resolve("older", None, env).password == "theirs"
    store.set("prod", "one::1", "new")
    assert json.loads(ring["vnc-use", "prod"]) == {"server": "one::1", "password": "new"}
    assert "old" not in store.file.read_text()
    assert resolve("one::1", None, env).password == "new"
    assert store.delete("prod") and store.get("prod") is None


@pytest.mark.parametrize(
    ("desktop", "variables", "address", "password"),
    [
        ("prod", {}, "one::5901", "stored"),
        ("one:1", {"VNC_PASSWORD": "loose"}, "one::5901", "stored"),
        ("one:2", {}, "one:2", None),
        ("other::1", {"VNC_PASSWORD": "loose"}, "other::1", "loose"),
        ("other::1", {"VNC_SERVER": "box::5901", "VNC_PASSWORD": "tied"}, "other::1", None),
        ("open", {"VNC_SERVER": "box::5901", "VNC_PASSWORD": "tied"}, "two::5901", None),
        ("box:1", {"VNC_SERVER": "box::5901", "VNC_PASSWORD": "tied"}, "box::5901", "tied"),
        ("box", {"VNC_SERVER": "box::5901", "VNC_PASSWORD": "tied"}, "box::5901", "tied"),
        (None, {"VNC_SERVER": "box::5901", "VNC_PASSWORD": "tied"}, "box::5901", "tied"),
        (None, {"VNC_SERVER": "box", "VNC_PASSWORD": "tied"}, "vnc://box", "tied"),
        (None, {"VNC_SERVER": "open", "VNC_PASSWORD": "tied"}, "two::5901", "tied"),
        (None, {"DESKHAND_DESKTOP": "x::1", "VNC_SERVER": "box::1", "VNC_PASSWORD": "tied"}, "x::1", None),
        (None, {"DISPLAY": ":0", "VNC_PASSWORD": "loose"}, "local", None),
        (None, {}, "sandbox", None),
    ],
)
def test_a_password_goes_only_to_its_own_server(store, env, desktop, variables, address, password):
    store.set("prod", "one::5901", "stored")
    store.set("open", "two::5901")
    target = resolve(desktop, None, env | variables)
    assert (target.address, target.password) == (address, password)


def test_a_stored_password_keeps_its_pin_whatever_options_are_added(store, env):
    store.set("prod", f"one::5901?fingerprint={'ab' * 32}", "stored")
    for address in ("one:1", "one:1?layout=de"):
        target = resolve(address, None, env)
        assert target.password == "stored" and "ab" * 32 in target.address
    assert "layout=de" in target.address
    assert resolve("prod", "given", env).password == "given"


@pytest.mark.parametrize("name", ["pro", "", "one"])
def test_an_unknown_name_reaches_no_other_machine(store, env, name):
    store.set("prod", "one::5901", "stored")
    with pytest.raises(UsageError, match=r"No desktop is stored as .*'prod'"):
        resolve(name, None, env | {"VNC_SERVER": "box::5901", "VNC_PASSWORD": "tied"})


def test_the_commands_store_a_desktop_that_the_doctor_can_then_open():
    with tigervnc() as server:
        stored = deskhand("credentials", "set", "vm", "--server", f"{server.address}?timeout=30", "--password", "-old")
        assert stored.returncode == 0
        status, report = deskhand_json("doctor", "--desktop", "vm")
        assert status == 1 and "rejected the password" in report["checks"][1]["detail"]
        deskhand("credentials", "set", "vm", stdin=f"{PASSWORD}\n")
        status, report = deskhand_json("doctor", "--desktop", "vm")
    checks = {check["name"]: check for check in report["checks"]}
    assert status == 0 and "800x600" in checks["desktop"]["detail"]
    assert [checks[name]["state"] for name in ("local", "sandbox", "extra ocr")] == ["absent", "ok", "ok"]
    assert PASSWORD not in deskhand("credentials", "list").stdout + deskhand("credentials", "get", "vm").stdout
    assert PASSWORD in deskhand("credentials", "get", "vm", "--show-password").stdout
    assert [deskhand("credentials", "delete", "vm").returncode for _ in range(2)] == [0, 1]


def test_the_doctor_names_what_is_missing_and_shows_no_key():
    (path := Path.home() / ".vnc_credentials").write_text("machine a login a::1 password hush\n")
    path.chmod(0o644)
    env = os.environ | {"PATH": "/nowhere", "GROQ_API_KEY": "hush"}
    done = deskhand("doctor", "--desktop", f"127.0.0.1::{free_port()}", env=env)
    assert done.returncode == 1 and "hush" not in done.stdout
    for advice in ("Connection refused", "apt-get install", "chmod 600", "groq (GROQ_API_KEY)"):
        assert advice in done.stdout


def test_an_rdp_password_goes_to_no_other_user_or_gateway(store, env):
    store.set("office", "rdp://ann@desk?domain=CORP", "hush")
    assert resolve("rdp://CORP%5Cann@desk:3389", None, env).password == "hush"
    for other in ("rdp://bob@desk?domain=CORP", "rdp://ann@desk?domain=CORP&gateway=elsewhere", "desk::3389"):
        assert resolve(other, None, env).password is None
