"""An edit as a unified diff that is safe to paste into a bug report.

It has no lines of context, since a comment nearby may hold an old password, and secrets on the changed
lines are masked. The hunks come straight from the splices: difflib is quadratic on thousands of like hosts.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator

from shim.assets.config import splice
from shim.assets.config.edits import Edit
from shim.assets.config.fields import Field
from shim.assets.config.nodes import Scalar
from shim.assets.config.parsing import parse
from shim.assets.config.splice import Splice

_BREAK = re.compile(r"\r\n?|\n")
_SECRET_KEY = re.compile(r"(?i)pass|secret|token|key|psk|proxy|auth")
_LOGIN_IN_URL = re.compile(r"://[^/]*@")


def lines(edit: Edit) -> Iterator[str]:
    text, every_document = edit.document.source.text, len(edit.document.tree.documents) > 1
    splices = splice.splices(edit.document, edit.values)
    before, after = (
        _BREAK.split(_masked(version, every_document)) for version in (text, splice.spliced(text, splices))
    )
    yield f"--- {edit.document.path}"
    yield f"+++ {edit.document.path}"
    shift = 0
    for first, last, growth in _hunks(text, splices):
        old, new = before[first : last + 1], after[first + shift : last + 1 + shift + growth]
        yield f"@@ -{first + 1},{len(old)} +{first + 1 + shift},{len(new)} @@"
        yield from (f"-{line}" for line in old)
        yield from (f"+{line}" for line in new)
        shift += growth


def _hunks(text: str, splices: list[Splice]) -> list[tuple[int, int, int]]:
    """Each run of touched lines: its first, its last, and how many it gains."""
    starts = [match.end() for match in _BREAK.finditer(text)]
    hunks: list[tuple[int, int, int]] = []
    for start, end, new in splices:
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        growth = len(_BREAK.findall(new)) - (last - first)
        if hunks and hunks[-1][1] >= first:
            first, _, earlier = hunks.pop()
            growth += earlier
        hunks.append((first, last, growth))
    return hunks


def _masked(text: str, every_document: bool) -> str:
    masks = set()
    for number, node in enumerate(parse(text, every_document=every_document).documents):
        for field in Field((number,), node).descendants():
            value = field.value
            if isinstance(value, Scalar) and value.text and _is_secret(field, value):
                start = splice.content_start(text, value)
                masks.add(Splice(start, value.end, "***" + "".join(_BREAK.findall(text, start, value.end))))
    return splice.spliced(text, sorted(masks))


def _is_secret(field: Field, value: Scalar) -> bool:
    return any(_SECRET_KEY.search(str(step)) for step in field.steps) or bool(
        _LOGIN_IN_URL.search(value.text)
    )
