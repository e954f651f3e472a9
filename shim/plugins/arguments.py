"""The arguments that Terraform takes from TF_CLI_ARGS and TF_CLI_ARGS_init."""

import shlex


def plugin_directories(arguments: str) -> list[str]:
    """The value of each `-plugin-dir`. Raises `ValueError` if a shell could not split the text either."""
    found = []
    words = iter(shlex.split(arguments))
    for word in words:
        option, equals, value = word.partition("=")
        if option in ("-plugin-dir", "--plugin-dir"):
            found.append(value if equals else next(words, ""))
    return found
