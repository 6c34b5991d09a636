"""`deskhand providers`, and the question that `deskhand run` asks when it is given no task."""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING

from cyclopts import App

from deskhand.cli import flags
from deskhand.cli.output import print_json, print_table, say, tell
from deskhand.core.choices import Coordinates, Dialect
from deskhand.core.errors import UsageError

if TYPE_CHECKING:
    from deskhand.cli.ask import Keyboard

app = App(name="providers", help="Show which model providers are ready, and check one.")


@app.default
def providers(*, as_json: flags.Json = False) -> None:
    """Show the model providers, and which are ready."""
    from deskhand.models.readiness import survey
    from deskhand.settings import load_settings

    settings = load_settings({})
    rows, default = asyncio.run(survey(settings["env"])), settings["provider"] or _default(settings["env"])
    if as_json:
        print_json({"default": default, "providers": [asdict(row) for row in rows]})
        return
    print_table(
        ("Provider", "Default model", "Ready"),
        [(row.name, row.model or "(the one loaded)", f"{'yes' if row.ready else 'no'}: {row.detail}") for row in rows],
    )
    say(f"\nWithout --provider, a run uses {default}.", "dim")


@app.command
def check(
    provider: str | None = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    coordinates: Coordinates | None = None,
    dialect: Dialect | None = None,
    as_json: flags.Json = False,
) -> int:
    """Spend one or two calls on a built-in picture, to see whether the key, model, vision and coordinates work.

    The flags are those of `deskhand run`. No desktop is touched.
    """
    from deskhand.models.open import open_model
    from deskhand.models.probe import Report, probe
    from deskhand.runs.reports import describe_usage
    from deskhand.settings import for_model, load_settings

    given = {"provider": provider, "model": model, "base_url": base_url, "coordinates": coordinates, "dialect": dialect}
    settings = load_settings(flags.options(**given))
    opened = open_model(for_model(settings), tell)

    async def try_it() -> Report:
        try:
            return await probe(opened, tell)
        finally:
            await opened.close()

    report = asyncio.run(try_it())
    if as_json:
        checks = [{"name": name, "passed": passed, "detail": said} for name, (passed, said) in report.checks.items()]
        about = {"provider": opened.provider, "model": opened.name, "usage": report.usage.model_dump()}
        print_json({"success": report.passed, **about, "checks": checks})
    else:
        for name, (passed, said) in report.checks.items():
            say(f"{'ok    ' if passed else 'FAILED'}  {name}: {said}", "" if passed else "red")
        say(f"Used {describe_usage(report.usage)}.", "dim")
    return 0 if report.passed else 1


async def ask_provider(keyboard: "Keyboard", env: Mapping[str, str]) -> str | None:
    """Ask which provider to use. None leaves the choice to the run."""
    from deskhand.models.endpoint import provider_named
    from deskhand.models.readiness import survey

    numbered = {str(number): row for number, row in enumerate(await survey(env), 1)}
    for number, row in numbered.items():
        tell(f"{number:>3}. {row.name:<10} {'ready' if row.ready else row.detail}", "" if row.ready else "dim")
    while answer := await keyboard.ask(f"Provider, by number or name [{_default(env)}]:"):
        try:
            return numbered[answer].name if answer in numbered else provider_named(answer).name
        except UsageError as error:
            tell(str(error), "red")
    return None


def _default(env: Mapping[str, str]) -> str:
    from deskhand.models.base import ModelSettings
    from deskhand.models.endpoint import choose_provider

    return choose_provider(ModelSettings(env=env), lambda _: None).name
