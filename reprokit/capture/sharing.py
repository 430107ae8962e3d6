"""What goes into a bundle, which will be public: files with their secrets masked, and data only by consent."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from reprokit.bundle import secrets
from reprokit.bundle.files import as_base64, as_text
from reprokit.bundle.model import Bundle, Save
from reprokit.bundle.names import name_problem
from reprokit.bundle.reproducer import LeftOut, Reproducer
from reprokit.capture.request import CaptureOptions
from reprokit.runtime.private import exact_diff

_MOST_DIFF_CHARACTERS = 1 << 20


def put_file(reproducer: Reproducer, name: str, raw: bytes, *, is_text: bool = False) -> None:
    """A config that cannot be stored as it is, and holds a secret, is stored as plain text so that it can be masked."""
    text = as_text(name, raw)
    if text is None and is_text:
        decoded = raw.decode(json.detect_encoding(raw), "replace").replace("\r\n", "\n")
        text = decoded if secrets.find(decoded, name) else None
    if text is None:
        reproducer.data[name] = as_base64(raw)
    else:
        reproducer.files[name] = text


def mask_secrets(reproducer: Reproducer) -> None:
    """Each secret is left out as needed, until a trial shows that the failure does without it."""
    masks: dict[str, str] = {}
    commands = [reproducer.command, (reproducer.metric and reproducer.metric.baseline) or []]

    def masked(text: str, place: str, name: str = "") -> str:
        is_named_so = secrets.is_secret(name, text) and len(text) > 3
        secrets.known.update([text] if is_named_so else [])
        spans = [(0, len(text))] if is_named_so else secrets.find(text, place)
        values = [text[start:end] for start, end in spans]
        for value in values:
            if value not in masks:
                masks[value] = f"<secret-{len(masks) + 1}>" if masks else secrets.MASK
                reproducer.left_out.append(
                    LeftOut(path=place, reason="it holds a secret", needed=True, mask=masks[value])
                )
        return secrets.replaced(text, spans, [masks[value] + "\n" * value.count("\n") for value in values])

    # Twice, because a secret that is found in one place may stand unnamed in an earlier one.
    for _ in range(2):
        reproducer.files = {name: masked(text, name) for name, text in reproducer.files.items()}
        reproducer.variables = {
            n: masked(text, f"the variable {n}", n) for n, text in reproducer.variables.items()
        }
        for words in commands:
            for at, word in enumerate(words[1:], 1):
                option, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
                name = option if equals else words[at - 1] if words[at - 1].startswith("--") else ""
                words[at] = option + equals + masked(value, "the command", name)
    reproducer.private.secrets.update({mask: value for value, mask in masks.items()})


def include_diff(bundle: Bundle) -> None:
    checkout, diff = bundle.environment.tvm.checkout, exact_diff(bundle)
    if checkout and diff and len(diff) <= _MOST_DIFF_CHARACTERS:
        checkout.diff = secrets.without_secrets(diff, "changes.c").encode(errors="replace").decode()


def names_the_changes(bundle: Bundle, included: Sequence[Path]) -> bool:
    checkout = bundle.environment.tvm.checkout
    changed = (
        (Path(os.path.expanduser(checkout.path), name) for name in checkout.changed_files) if checkout else ()
    )
    return bool(checkout and checkout.changed_files) and set(included).issuperset(changed)


def ask_about_data(bundle: Bundle, save: Save, options: CaptureOptions) -> None:
    """Ask for what the failure needs and the bundle lacks. This comes after shrinking, which may remove the need."""
    if not (ask := options.ask):
        return
    form, checkout = bundle.reproducer, bundle.environment.tvm.checkout
    names = [
        item.path
        for item in form.left_out
        if item.needed and item.path in form.private.files and not item.mask
    ]
    paths = {
        name: form.private.files[name] for name in names if not (name_problem(name) or name.startswith("~"))
    }
    fits = paths and sum(path.stat().st_size for path in paths.values()) <= options.data_limit
    with_data = fits and ask(
        f"The failure was seen only with the real values in {', '.join(paths)}. "
        "Put them in the bundle, where anyone who gets it can read them?"
    )
    with_diff = (
        checkout
        and checkout.diff_digest
        and not checkout.diff
        and ask(
            "Your TVM has uncommitted changes. Put them in the bundle, where anyone who gets it can read them?"
        )
    )

    def include(saved: Bundle) -> None:
        for name, path in paths.items() if with_data else ():
            put_file(saved.reproducer, name, path.read_bytes())
            if name in saved.reproducer.files:
                saved.reproducer.files[name] = secrets.without_secrets(saved.reproducer.files[name], name)
            saved.reproducer.left_out = [item for item in saved.reproducer.left_out if item.path != name]
        if with_diff:
            include_diff(saved)

    if with_data or with_diff:
        save(include)
