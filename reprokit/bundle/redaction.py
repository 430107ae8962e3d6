"""Remove home folders, user and host names, and secrets from text, because bundles are often made public."""

import getpass
import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | glpat-[\w-]{20,} | hf_[A-Za-z0-9]{20,}
      | sk-[\w-]{20,} | xox[abprs]-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,}
      | pypi-[\w-]{30,} | npm_[A-Za-z0-9]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    )
    | -----BEGIN[A-Z\ ]{0,30}PRIVATE\ KEY-----[A-Za-z0-9+/=\s]*(?:-----END[A-Z\ ]{0,30}PRIVATE\ KEY-----)?
    | (?<=[Bb]earer\ )[\w.~+/=-]{16,}
    """,
    re.VERBOSE,
)
_URL_PASSWORD = re.compile(r"(?<=://)[^\s/:@]{1,200}:[^\s/@]{1,400}(?=@)")
_ASSIGNED = re.compile(
    r"""(?P<name>(?:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']?\ ?[=:]\ ?)
        (?: (?P<quote>["'])[^\s"'<]{8,}(?P=quote) | (?=[\w+/=-]{0,64}\d)[\w+/=-]{8,}(?![\w(.\[]) )""",
    re.VERBOSE | re.IGNORECASE,
)
_ANY_HOME = re.compile(
    r"""(?<![\w.~-])(?: /(?:home|Users)/[^/\s"':,;)]+
      | [A-Za-z]:[\\/]{1,2}Users[\\/]{1,2}(?:[^\\/\n"':]{1,40}(?=[\\/]) | [^\\/\s"':]+) )""",
    re.VERBOSE,
)
# These name nobody, and are ordinary words in TVM's output: the block "root", the "host" target.
_IMPERSONAL = {"root", "user", "admin", "ubuntu", "runner", "host", "localhost", "main", "test", "build"}
_IMPERSONAL |= {"tvm", "cuda", "llvm", "gpu", "cpu", "dev", "python", "docker", "nobody", "data", "work"}
_SHORTEST_NAME = 3


@dataclass(frozen=True)
class Identity:
    home: str = ""
    user: str = ""
    host: str = ""


@cache
def local_identity() -> Identity:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        user = ""
    return Identity(str(Path("~").expanduser()), user, socket.gethostname())


def remove_secrets(text: str) -> str:
    text = _TOKEN.sub("<secret>", text)
    text = _URL_PASSWORD.sub("<secret>", text)
    return _ASSIGNED.sub(lambda m: f"{m['name']}{m['quote'] or ''}<secret>{m['quote'] or ''}", text)


def remove_homes(text: str, identity: Identity | None = None) -> str:
    """Replace home folders by `~`. Paths and code stay usable, since `~` expands again on the same machine."""
    home = (identity or local_identity()).home
    if len(home) > 1:
        text = re.sub(rf"(?<![\w.~-]){re.escape(home)}(?![\w-])", "~", text)
    return _ANY_HOME.sub("~", text)


def restore_home(word: str, home: str) -> str:
    """Undo `remove_homes` in an argument or a variable, since no shell is there to expand the `~`."""
    return re.sub(r"(?:^|(?<=[=:,\s\"']))~(?=[/\\])", lambda _: home, word)


def redact(text: str, identity: Identity | None = None) -> str:
    """Remove everything private from a log or a message. Do not use this on code, which it could break."""
    identity = identity or local_identity()
    text = remove_homes(remove_secrets(text), identity)
    names = [
        (identity.host, "<host>"),
        (identity.host.partition(".")[0], "<host>"),
        (identity.user, "<user>"),
    ]
    for name, mask in names:
        if len(name) >= _SHORTEST_NAME and name.lower() not in _IMPERSONAL:
            text = re.sub(rf"(?<![A-Za-z0-9<]){re.escape(name)}(?![A-Za-z0-9])", mask, text)
    return text


def lines_with_secrets(source: str) -> Iterator[int]:
    """Yield the numbers of the lines that seem to hold a secret. A script must still run, so it is not rewritten."""
    for number, line in enumerate(source.split("\n"), 1):
        if remove_secrets(line) != line:
            yield number
