"""How deeply a file in Terraform's native syntax is nested. Its parser is slow to find out."""

import re

_IN_CODE = re.compile(r'(?:#|//)[^\n]*|/\*.*?(?:\*/|\Z)|<<-?([\w-]+)\r?\n|["()\[\]{}]', re.DOTALL)
_IN_QUOTES = re.compile(r'\\.|\$\$\{|%%\{|[$%]\{|["\n]')
_IN_HEREDOC = re.compile(r"\$\$\{|%%\{|[$%]\{|^[ \t]*([\w-]+)[ \t\r]*$", re.MULTILINE)
_BRACKET, _QUOTES = "(", '"'


def exceeds(text: str, deepest: int) -> bool:
    """Brackets in comments, strings and heredocs are text, unless they are in an interpolation."""
    inside: list[str] = []  # A bracket, quotes, or the word that ends a heredoc.
    at = 0
    while len(inside) <= deepest:
        innermost = inside[-1] if inside else _BRACKET
        pattern = {_BRACKET: _IN_CODE, _QUOTES: _IN_QUOTES}.get(innermost, _IN_HEREDOC)
        token = pattern.search(text, at)
        if token is None:
            return False
        at = token.end()
        if pattern is _IN_CODE:
            _follow_code(token, inside)
        elif token[0] in ("${", "%{"):
            inside.append(_BRACKET)
        elif token[0] in ('"', "\n") or (pattern is _IN_HEREDOC and token[1] == innermost):
            inside.pop()
    return True


def _follow_code(token: re.Match[str], inside: list[str]) -> None:
    if token[1]:
        inside.append(token[1])
    elif token[0] == '"':
        inside.append(_QUOTES)
    elif token[0] in ("(", "[", "{"):
        inside.append(_BRACKET)
    elif token[0] in (")", "]", "}") and inside:
        inside.pop()
