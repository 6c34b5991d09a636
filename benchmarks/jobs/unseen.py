"""Jobs in applications that locators and learning were not developed on. They were written when that code was done."""

import gzip
import re

from benchmarks.jobs.applications import ROUTINES, Job, browse, name, notes, query, replacing
from benchmarks.screens.scenes.swing import STYLES
from benchmarks.screens.stage import Stage

_BOOK = """<?xml version="1.0" encoding="utf-8" ?>
<gnc-v2 xmlns:gnc="http://www.gnucash.org/XML/gnc" xmlns:book="http://www.gnucash.org/XML/book"
 xmlns:act="http://www.gnucash.org/XML/act"><gnc:book version="2.0.0">
<book:id type="guid">00000000000000000000000000000001</book:id>
<gnc:account version="2.0.0"><act:name>Root Account</act:name>
<act:id type="guid">00000000000000000000000000000002</act:id>
<act:type>ROOT</act:type></gnc:account></gnc:book></gnc-v2>
"""
_ADMINER = """<?php
function adminer_object() {
    class Open extends Adminer { function login($login, $password) { return true; } }
    return new Open;
}
$_GET += ["sqlite" => "", "username" => ""];
session_name("adminer_sid"); session_start(); $_SESSION["pwds"]["sqlite"][""][""] = "";
include "/usr/share/adminer/adminer.php";
"""


def gnucash(stage: Stage) -> None:
    stage.run("gsettings", "set", "org.gnucash.GnuCash.dialogs.new-user", "first-startup", "false")
    stage.run("gsettings", "set", "org.gnucash.GnuCash.dialogs.totd", "show-at-startup", "false")
    (stage.home / "shop.gnucash").write_bytes(gzip.compress(_BOOK.encode()))
    stage.start("gnucash", "shop.gnucash", NO_AT_BRIDGE="1")
    stage.place("shop.gnucash", 10, 10, 1000, 640)


def _customers(stage: Stage) -> set[tuple[str, ...]]:
    book = gzip.decompress((stage.home / "shop.gnucash").read_bytes()).decode()
    customers = re.findall("<gnc:GncCustomer.*?</gnc:GncCustomer>", book, re.DOTALL)
    return {tuple(re.findall("<(?:cust:name|addr:(?:name|addr1|phone|email))>(.*?)<", each)) for each in customers}


def jedit(stage: Stage) -> None:
    (settings := stage.home / ".jedit/properties").parent.mkdir()
    settings.write_text(
        f"firstTime=false\ntip.show=false\nlookAndFeel={STYLES['flat' if stage.look.percent > 100 else 'light']}\n"
    )
    options = f"-Duser.home={stage.home} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    stage.start("jedit", "-nosplash", "-noserver", "notes.txt", JAVA_TOOL_OPTIONS=options)
    stage.place("jEdit", 10, 10, 900, 640)


def gitgui(stage: Stage) -> None:
    (stage.home / ".gitconfig").write_text("[user]\nname = Ann Lee\nemail = ann@example.com\n")
    (stage.home / ".gitignore").write_text(".*\n")
    for command in ("init -q -b main", "add -A", "commit -qm Start"):
        stage.run("git", *command.split())
    stage.start("git", "gui")
    stage.place("Git Gui", 10, 10, 900, 600)


def _branches(stage: Stage) -> tuple[set[str], str]:
    listed = stage.run("git", "branch", "--format=%(refname:short)").split()
    return set(listed), stage.run("git", "branch", "--show-current").strip()


def adminer(stage: Stage) -> None:
    (stage.home / "index.php").write_text(_ADMINER)
    stage.start("php", "-d", f"session.save_path={stage.tools}", "-S", "127.0.0.1:8000")
    stage.rest()
    browse(stage, "http://127.0.0.1:8000/?sqlite=&username=&db=orders.db&select=orders&limit=8")
    stage.window("orders")


JOBS = {
    "gnucash": Job(
        ROUTINES / "gnucash-customer.yaml",
        "gnucash",
        gnucash,
        lambda rng, _: {"company": f"{name(rng).title()} Ltd", "street": f"{rng.randrange(1, 99)} Mill Lane"},
        _customers,
        lambda old, new: old | {(new["company"], new["street"])},
    ),
    "jedit": Job(
        ROUTINES / "jedit-replace.yaml",
        "java",
        jedit,
        replacing,
        notes,
        lambda old, new: old.replace(new["old"], new["new"]),
    ),
    "gitgui": Job(
        ROUTINES / "gitgui-branch.yaml",
        "wish",
        gitgui,
        lambda rng, _: {"branch": name(rng)},
        _branches,
        lambda old, new: (old[0] | {new["branch"]}, old[1]),
        {"branch": "main"},
    ),
    "adminer": Job(
        ROUTINES / "adminer-row.yaml",
        "php",
        adminer,
        lambda rng, old: {
            "number": str(max(old)[0] + 1),
            "customer": name(rng).title(),
            "price": f"{rng.randrange(-999, 9999) / 100:.2f}",
        },
        lambda stage: set(query(stage.home / "orders.db", "select number, customer, price from orders")),
        lambda old, new: old | {(int(new["number"]), new["customer"], float(new["price"]))},
        {"number": "1042"},
    ),
}
