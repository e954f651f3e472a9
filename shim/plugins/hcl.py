"""Terraform's files, in native syntax or JSON, as blocks."""

import json
import re
import stat
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shim.base.errors import ShimError, describe
from shim.plugins import nesting

_LARGEST_MB = {"HCL": 2, "JSON": 32}
_DEEPEST = 500
_QUOTED_KEY = re.compile(r'^([ \t]*)"([^"\n]*)"(?=[ \t]*=[^=])', re.MULTILINE)
_TRAILING_COMMA = re.compile(r'^([ \t]*[\w-]+[ \t]*=[ \t]*(?:"[^"\n]*"|[\w.]+)),[ \t]*$', re.MULTILINE)


@dataclass(frozen=True)
class Block:
    file: Path
    labels: tuple[str, ...]
    body: dict[str, Any]

    @property
    def place(self) -> str:
        line = self.body.get("__start_line__")
        return f"{self.file}:{line}" if line else str(self.file)

    def attributes(self) -> dict[str, Any]:
        return {name: value for name, value in self.body.items() if not name.startswith(("__", "//"))}

    def text(self, name: str) -> str | None:
        value = self.body.get(name)
        if isinstance(value, dict | list):
            raise ShimError(f'{self.place}: "{name}" must be a string. Correct it, and try again.')
        return None if value is None else str(value)

    def blocks(self, kind: str, labels: int = 0) -> Iterator["Block"]:
        return self._unwrap(kind, self.body.get(kind), (), labels)

    def _unwrap(self, kind: str, value: object, labels: tuple[str, ...], left: int) -> Iterator["Block"]:
        if isinstance(value, list):
            for item in value:
                yield from self._unwrap(kind, item, labels, left)
        elif isinstance(value, dict) and not left:
            yield Block(self.file, labels, value)
        elif isinstance(value, dict) and "__is_block__" not in value:
            for label, inner in Block(self.file, labels, value).attributes().items():
                yield from self._unwrap(kind, inner, (*labels, label), left - 1)
        elif value is not None:
            place = Block(self.file, labels, value).place if isinstance(value, dict) else self.place
            raise ShimError(f'{place}: a "{kind}" block lacks a label or a body. Correct it, and try again.')


def read(path: Path, translate: Callable[[str], str] = str) -> Block:
    """A whole file. `translate` turns an older dialect of the native syntax into HCL 2."""
    syntax = "JSON" if path.suffix == ".json" else "HCL"
    text = _text(path, syntax)
    try:
        body = _json(text, path) if syntax == "JSON" else _native(translate(text), path)
    except RecursionError:
        raise ShimError(f"{path} is nested too deeply to read. Simplify its deepest expression.") from None
    return Block(path, (), body)


def from_hcl1(text: str) -> str:
    """Terraform 0.11 allows a quoted name and a trailing comma on an argument. Lines stay where they are."""
    text = _QUOTED_KEY.sub(lambda key: key[1] + (key[2] if key[2].isidentifier() else "key"), text)
    return _TRAILING_COMMA.sub(r"\1", text)


def _text(path: Path, syntax: str) -> str:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ShimError(f"{path} is not a regular file. Move it away.")
        if status.st_size > _LARGEST_MB[syntax] << 20:
            raise ShimError(f"{path} is over the limit of {_LARGEST_MB[syntax]} MB for {syntax}. Split it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ShimError(f"{path} is not UTF-8 text, which Terraform requires. Save it as UTF-8.") from None
    except OSError as error:
        advice = "Fix the link or remove it." if path.is_symlink() else "Make it readable."
        raise ShimError(f"cannot read {describe(error)}. {advice}") from None


def _native(text: str, path: Path) -> dict[str, Any]:
    import hcl2
    from lark.exceptions import LarkError, VisitError

    if nesting.exceeds(text, _DEEPEST):
        raise RecursionError
    options = hcl2.SerializationOptions(with_comments=False, with_meta=True, strip_string_quotes=True)
    try:
        return hcl2.loads(text, serialization_options=options)
    except (LarkError, RuntimeError, ValueError, TypeError, AttributeError) as error:
        if isinstance(error.orig_exc if isinstance(error, VisitError) else error, RecursionError):
            raise RecursionError from None
        # The parser's own message quotes the text, which may be a token or a password.
        line = getattr(error, "line", 0)
        place = f"{path}:{line}" if line > 0 else path
        raise ShimError(f"{place}: this is not valid HCL. `terraform fmt` shows what is wrong.") from None


def _json(text: str, path: Path) -> dict[str, Any]:
    try:
        body = json.loads(text, object_pairs_hook=_repeatable, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise ShimError(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}. Correct it.") from None
    if isinstance(body, list) and all(isinstance(part, dict) for part in body):
        body = _repeatable([pair for part in body for pair in part.items()])
    if not isinstance(body, dict):
        raise ShimError(f"{path} must hold a JSON object. Correct it, or move it away.")
    return body


def _repeatable(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """In Terraform's JSON a repeated key is another block, and does not replace the first."""
    values: dict[str, list[Any]] = {}
    for key, value in pairs:
        values.setdefault(key, []).append(value)
    return {key: found if len(found) > 1 else found[0] for key, found in values.items()}
