"""Finding the `oi-shim` commands in a text, and holding them against the real command tree."""

import ast
import re
import shlex

from shim.commands import own_syntax
from shim.installer import commands
from shim.invocation import OWN_COMMANDS

ANYTHING = "{}"  # What the program fills in: a value, a command or several words.
# What only the user can know: a machine's address, and a plugin that is not yet downloaded.
_BLANKS = ("ADDRESS", "FILE")
_FIRST_WORDS = {*OWN_COMMANDS, *(verb.name for verb in commands.verbs())}
# A sentence about oi-shim that leads up to a command is not one itself.
_COMMAND = re.compile(r"(?<![\w.-])oi-shim (?![^`]*: oi-shim )(?=(\S+))[^`]*")


def commands_in(text):
    """Each is in backticks, or runs to the end of its line."""
    found = []
    for line in text.splitlines():
        line = line.removeprefix("oi-shim: ")
        for match in _COMMAND.finditer(line):
            before, command = line[: match.start()], match[0].strip()
            introduced = before.endswith(("`", "run: ", "as in: "))
            if introduced or match[1] in _FIRST_WORDS or (" --" in command and not before.strip()):
                found.append(command)
    return [command for command in found if "[--" not in command]  # That is a synopsis.


def literals(node):
    """The line and text of each string under a node, but for docstrings."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.JoinedStr):
        parts = (each.value if isinstance(each, ast.Constant) else ANYTHING for each in node.values)
        yield node.lineno, "".join(parts)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.lineno, re.sub(r"\{\w+\}", ANYTHING, node.value)
    else:
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def fault(command):
    """Why this cannot be pasted, if it cannot."""
    words = [word for word in shlex.split(command, comments=True)[1:] if not word.startswith("+")]
    if "--" in words:
        words = [*words[: words.index("--")], ANYTHING]  # Another program's command line.
    for word in words:
        if (word.isupper() and word.isalpha() and word not in _BLANKS) or word == "...":
            return f"{word} is left for the user to fill in"
    if len(words) > 1 and words[0] == ANYTHING and words[1] in _FIRST_WORDS:
        words.pop(0)

    verbs = (*map(own_syntax.verb, OWN_COMMANDS), *commands.verbs())
    path, verb = [], None
    while verbs and words and not words[0].startswith("-"):
        word = words.pop(0)
        if word == ANYTHING:
            return None
        verb = next((each for each in verbs if each.name == word), None)
        if verb is None:
            return f"{word} is not a command"
        path, verbs = [*path, word], verb.verbs
    if "--help" in words:
        return None
    if verbs:
        return "it needs one more command word"
    if path[0] in OWN_COMMANDS:
        return _argument_fault(words, verb.switches, verb.operands)
    if commands.named(" ".join(path)).uses_assets and "--dir" not in words:
        return "it would act on the working directory"
    return _argument_fault(words, (*verb.switches, *commands.SWITCHES), verb.operands)


def _argument_fault(words, switches, operands):
    known = {switch.name: switch for switch in (*switches, *own_syntax.OPTIONS)}
    given = []
    while words:
        word = words.pop(0)
        if not word.startswith("-"):
            given.append(word)
        elif word not in known:
            return f"{word} is not a switch"
        elif known[word].value:
            if not words or words[0].startswith("-"):
                return f"{word} needs a value"
            value, choices = words.pop(0), known[word].choices
            if choices and value not in (*choices, ANYTHING):
                return f"{word} does not take {value}"
    if len(given) < sum(not name.startswith("[") for name in operands):
        return f"it needs {' '.join(operands)}"
    if len([word for word in given if word != ANYTHING]) > len(operands):
        return f"{given[-1]} is one word too many"
    return None
