"""Commands whose danger lies in the path that they are given."""

import posixpath
import re

from deskhand.safety.policy.shell import ShellCommand
from deskhand.safety.policy.usages import technical

_HOME = r"~|\$home|\$\{home\}|%userprofile%|\$env:userprofile"
_EVERYTHING = re.compile(rf"(/|({_HOME}|c:|%systemdrive%|\$env:systemdrive)/?)(\*|\*\.\*)?")
_RECURSIVE = re.compile(r"-[dfiv]*r[dfirv]*|--recursive|-rec\w*|/s")
_DELETERS = {"rm", "rd", "rmdir", "del", "erase", "ri", "remove-item"}
_DISK = re.compile(r"/dev/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md|mapper/|dm-|loop|mem$|ada?\d|da\d)|//\./physicaldrive")
_IMPORTANT = re.compile(
    r"/(etc|boot|bin|sbin|lib|lib64|usr|sys|proc|system|var/(lib|log|spool))(/|$)|c:/windows"
    r"|(.*/)?\.(ssh/|gnupg/|aws/|kube/|(bashrc|zshrc|profile|bash_profile|\w+_history)$)|.*\.(db|sqlite3?|kdbx)$"
)
_ACCESS = re.compile(r"/etc/(passwd|shadow|group|sudoers|fstab|ssh/|pam)|/proc/sysrq|.*/authorized_keys$")
_TOP = re.compile(rf"(/|/(home|var|root|opt|srv)|{_HOME})/?\*?")
_SILENT = ([":"], ["true"], ["echo"], ["echo."], ["printf"], ["cat", "/dev/null"], ["type", "nul"], ["$null"])


def _plain(path: str) -> str:
    """Return a path in one spelling.

    A leading backslash is a shell's escape, as in `\\*`; any other belongs to Windows.
    """
    return posixpath.normpath(path[:1].lower() + path[1:].lower().replace("\\", "/"))


def wipes_everything(name: str, args: list[str]) -> bool:
    """Return whether it deletes all of the system or of the home folder."""
    if name == "find":
        return args[1:] == ["-delete"] and _EVERYTHING.fullmatch(_plain(args[0])) is not None
    if name not in _DELETERS or not any(_RECURSIVE.fullmatch(arg[:20].lower()) for arg in args):
        return False
    narrowed = any(arg.lower() in ("-include", "-filter") for arg in args)
    paths = [_plain(arg).replace("//", "/") for arg in args if not arg.startswith("./")]  # ./~ is not the home folder
    return not narrowed and any(map(_EVERYTHING.fullmatch, paths))


def _write_effect(path: str, appends: bool = False) -> str | None:
    if _DISK.match(path.lower().replace("\\", "/")):
        return "writes straight onto a disk"
    if (_ACCESS if appends else _IMPORTANT).match(_plain(path)):
        return "changes who can log in, or how the system runs" if appends else "overwrites an important file"
    return None


def path_effect(name: str, args: list[str]) -> str | None:
    """Return the effect of a program that is harmless until it writes over, or moves, something important."""
    if name not in ("dd", "tee", "cp", "mv", "ln", "sed", "set-content", "out-file"):
        return None
    paths = [arg for arg in args if not arg.startswith("-")]
    if name == "dd":
        paths = [arg[3:] for arg in args if arg.startswith("of=")]
    elif name == "mv" and any(_TOP.fullmatch(_plain(path)) or _IMPORTANT.match(_plain(path)) for path in paths[:-1]):
        return "moves something that the system needs"
    elif name == "sed":
        paths = paths[1:] if any(arg.startswith(("-i", "--in-place")) for arg in args) else []
    elif name in ("cp", "mv", "ln"):  # a new file in /usr/local, or a copy of a database, replaces nothing of note
        paths = [path for path in paths[1:][-1:] if not re.search(r"^/usr/local/|\.(bak|orig|old|db|sqlite3?)$", path)]
    appends = name == "tee" and ("-a" in args or "--append" in args)
    return next(filter(None, (_write_effect(path, appends) for path in paths)), None)


def redirect_effect(command: ShellCommand) -> str | None:
    """Return the effect of a redirection.

    `> file` is everyday work, so it counts only on an important file, or when it can only leave the file empty.
    """
    words = [word for word in command.words if word not in ("", "-n", "sudo")]
    if not words and any(operator == "<" for operator, _ in command.redirects):
        return None  # <b>markup</b>
    for operator, path in command.redirects:
        if operator not in (">", ">|", ">>") or path.startswith(("/dev/null", "/dev/std", "/dev/tty")):
            continue
        if effect := _write_effect(path, appends=operator == ">>"):
            return effect
        is_file = technical(path) and re.fullmatch(r"[\w ~$./-]+", path)  # and not a quoted line of an email
        reads_it = path in words[1:20] and words[0] != "echo"
        if operator != ">>" and (words in _SILENT or (is_file and (not words or reads_it))):
            return "empties a file"
    return None
