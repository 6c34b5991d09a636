"""Find the command inside `sudo`, `xargs`, `ssh`, `sh -c` and their like."""

import base64
import re

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "fish", "ash", "csh", "tcsh"})

# For each wrapper: its options that take a value, and how many operands come before the command.
_CONTAINER = "-e -u -w -v -p -f --env --user --workdir --volume --name --network --entrypoint --env-file --platform"
_TABLE = {
    "sudo,doas,pkexec,gsudo,run0": ("-u -g -h -p -C -D -R -T -U --user --group --host --chdir", 0),
    "env": ("-u -C --unset --chdir", 0),
    "nice,ionice,stdbuf,watch": ("-n -c -i -o -e --interval", 0),
    "xargs,parallel": ("-I -n -P -d -L -s -a -E -j", 0),
    "timeout,chroot,flock,taskset": ("-s -k -w --signal", 1),
    "nohup,time,command,builtin,exec,setsid,busybox,toybox,strace,caffeinate,eval,call,start,npx,bunx,uvx": ("", 0),
    "do,then,else,elif,if,while,until,!,.,iex,invoke-expression,runas,systemd-run": ("", 0),
    "bundle exec,poetry run,uv run,pipenv run,pnpm exec,adb shell": ("", 0),
    "wsl": ("-d -u --distribution --user", 0),
    "sshpass": ("-p -f", 0),
    "ssh": ("-p -i -l -o -F -J -L -R -D -b -c -E", 1),
    "docker exec,docker run,podman exec,podman run,docker-compose exec,docker-compose run": (_CONTAINER, 1),
    "lxc exec,incus exec,pct exec": ("", 1),
}
_WRAPPERS = {name: (flags.split(), skip) for names, (flags, skip) in _TABLE.items() for name in names.split(",")}
# These join their words and hand them to a shell.
_REPARSING = {"ssh", "watch", "eval", "parallel", "adb shell", "iex", "invoke-expression", "runas"}
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PYTHON = re.compile(r"python[\d.]*|py|php")
_POWERSHELL_VALUES = ("-ex", "-ep", "-w", "-ver", "-inp", "-out", "-conf")


def unwrap(name: str, args: list[str]) -> list[list[str] | str]:
    """Return what the program goes on to run: commands as their words, and scripts as text."""
    if name in ("docker", "podman") and args[:1] in (["compose"], ["container"]) and args[1:2] in (["exec"], ["run"]):
        args = args[1:]
    if args and f"{name} {args[0]}" in _WRAPPERS:
        name, args = f"{name} {args[0]}", args[1:]
    if name in _WRAPPERS:
        rest = [] if name == "command" and args[:1] in (["-v"], ["-V"]) else _after_options(name, args)
        return [" ".join(rest) if name in _REPARSING else rest] if rest else []
    if name in SHELLS or name in ("su", "runuser"):
        flags = [at for at, arg in enumerate(args) if re.fullmatch(r"-[a-z]{0,5}c[a-z]{0,5}|--command", arg)]
        return [*args[flags[0] + 1 : flags[0] + 2]] if flags else [*_after(args, "--")]
    if name == "cmd":
        return [" ".join(rest) for rest in _after(args, "/c", "/k")]
    if name in ("powershell", "pwsh"):
        return [_powershell(args)]
    if name in ("start-process", "saps"):
        kept = [arg.rstrip(",") for arg in args if arg.lower() not in ("-filepath", "-argumentlist", "-args")]
        return [" ".join(kept)]
    if name == "find":
        return [*_executed_by_find(args)]
    if name in ("kubectl", "oc") and "exec" in args:
        return [*_after(args, "--")]
    if name == "forfiles":
        return [rest[0] for rest in _after(args, "/c")]
    if name in ("for", "if") or (_PYTHON.fullmatch(name) and args):
        return [*_after(args, "do")] if name == "for" else [args[1:] if args[0] == "-m" else args]
    return []


def without_assignments(words: list[str]) -> list[str]:
    """Drop leading assignments: `A=1 B=2 make` runs make, and so does PowerShell's `$out = make`."""
    if words[1:2] == ["="] and words[0].startswith("$"):
        return words[2:]
    return words[next((at for at, word in enumerate(words) if not _ASSIGNMENT.match(word)), len(words)) :]


def _after_options(name: str, args: list[str]) -> list[str]:
    valued, skip = _WRAPPERS[name]
    if name == "if" and "exist" in map(str.lower, args[:2]):  # cmd: if [not] exist FILE COMMAND
        return args[3 if args[0].lower() == "not" else 2 :]
    at = 0
    while at < len(args):
        if args[at].startswith(("/" if name in ("start", "runas") else "-", "-")):
            at += args[at] in valued
        elif skip:
            skip -= 1
        else:
            break
        at += 1
    return args[at:]


def _after(args: list[str], *marks: str) -> list[list[str]]:
    return next(([args[at + 1 :]] for at, arg in enumerate(args[:-1]) if arg.lower() in marks), [])


def _executed_by_find(args: list[str]) -> list[list[str]]:
    commands: list[list[str]] = []
    inside = False
    for arg in args:
        if inside and arg not in (";", "+"):
            commands[-1].append(arg)
        elif inside := arg in ("-exec", "-execdir", "-ok", "-okdir"):
            commands.append([])
    return commands


def _powershell(args: list[str]) -> str:
    at = 0
    while at < len(args) and (flag := args[at].lower()).startswith("-"):
        if len(flag) > 1 and ("-encodedcommand".startswith(flag) or flag == "-ec"):
            try:
                return base64.b64decode("".join(args[at + 1 : at + 2])).decode("utf-16-le")
            except ValueError:
                return ""
        at += 2 if flag.startswith(_POWERSHELL_VALUES) else 1
    return " ".join(args[at:])


def runs_its_input(name: str, args: list[str]) -> bool:
    """Return whether the program takes what is piped into it as a script."""
    if name in ("iex", "invoke-expression", "at"):
        return True
    interpreter = (
        name in SHELLS or name in ("perl", "ruby", "node", "pwsh", "powershell", "cmd") or _PYTHON.fullmatch(name)
    )
    return bool(interpreter) and ("-s" in args or "-" in args or all(arg.startswith("-") for arg in args))
