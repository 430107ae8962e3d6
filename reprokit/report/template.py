"""Load an issue's Jinja template, which is either one of those in `templates/` or the user's own."""

from collections.abc import Callable, Mapping
from pathlib import Path

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reprokit.bundle.text import encoding_of, plain, read_limited
from reprokit.errors import InputError
from reprokit.report import markdown
from reprokit.resources import resource_folder

_MAX_BYTES = 1 << 20


def load_template(format: str, path: Path | None) -> Callable[[Mapping[str, object]], str]:
    path = Path(path or resource_folder("templates") / f"{format}.md.j2")
    raw = read_limited(path, _MAX_BYTES)
    jinja = ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja.filters.update(prose=markdown.prose, code=markdown.code, block=markdown.block)
    try:
        template = jinja.from_string(plain(raw.decode(encoding_of(raw))))
    except UnicodeDecodeError:
        raise InputError(f"cannot read the template {path}: save it as UTF-8") from None
    except TemplateSyntaxError as error:
        raise InputError(f"cannot read the template {path}: line {error.lineno}: {error.message}") from None

    def render(values: Mapping[str, object]) -> str:
        try:
            return template.render(values).strip("\n") + "\n"
        except (TemplateError, TypeError, ValueError, ArithmeticError, LookupError, AttributeError) as error:
            raise InputError(f"cannot fill in the template {path}: {error}") from None

    return render
