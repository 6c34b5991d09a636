"""Scenes of web applications, which are served on loopback."""

from benchmarks.screens import documents, launch
from benchmarks.screens.stage import Stage

USERS = f"""
from django.contrib.auth.models import User
User.objects.create_superuser("admin", "admin@example.com", "sample")
for first, last in map(str.split, {documents.CUSTOMERS}):
    User.objects.create(username=first.lower(), first_name=first, last_name=last, email=first.lower() + "@example.com")
"""
# Adminer refuses a database without a password, unless a plugin of its own checks one.
ADMINER = """<?php
function adminer_object() {
    include_once "/usr/share/adminer/plugins/plugin.php";
    include_once "/usr/share/adminer/plugins/login-password-less.php";
    return new AdminerPlugin([new AdminerLoginPasswordLess(password_hash("sample", PASSWORD_DEFAULT))]);
}
include "/usr/share/adminer/adminer.php";
"""


def django(stage: Stage) -> None:
    manage = ("/usr/bin/python3", "manage.py")
    stage.run("/usr/bin/python3", "-m", "django", "startproject", "office", ".")
    stage.run(*manage, "migrate")
    stage.run(*manage, "shell", "-c", USERS)
    stage.start(*manage, "runserver", "--noreload", "127.0.0.1:8000")
    stage.rest(1)
    with launch.browser(stage, "http://127.0.0.1:8000/admin/") as page:
        page.fill("#id_username", "admin")
        page.focus("#id_password")
        if stage.look.dark:
            stage.still("login")
        page.fill("#id_password", "sample")
        page.click("[type=submit]")
        page.click("text=Users")
        page.locator(".action-select").nth(1).check()
        page.locator(".action-select").nth(3).check()
        stage.still("users")
        page.click("th >> text=greta")
        page.wait_for_selector("#id_first_name")
        stage.still("user")
        if not stage.look.dark:
            page.locator("[name=_save]").scroll_into_view_if_needed()
            stage.still("permissions")


def adminer(stage: Stage) -> None:
    (stage.home / "index.php").write_text(ADMINER)
    stage.start("php", "-d", f"session.save_path={stage.tools}", "-S", "127.0.0.1:8000")
    stage.rest()
    with launch.browser(stage, "http://127.0.0.1:8000/") as page:
        page.select_option("[name='auth[driver]']", "sqlite")
        for name, text in (("username", "ann"), ("password", "sample"), ("db", "orders.db")):
            page.fill(f"[name='auth[{name}]']", text)
        if stage.look.theme == "light":
            stage.still("login")
        page.click("[value=Login]")
        page.wait_for_selector("#tables")
        base = page.url
        pages = {"select": "select=orders&limit=8", "edit": "edit=orders&where[number]=1042"}
        for scene, query in (
            pages if stage.look.theme == "light" else {"alter": "create=orders", "export": "dump="}
        ).items():
            page.goto(f"{base}&{query}")
            stage.still(scene)
