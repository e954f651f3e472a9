"""`python -m shim.checks` prints the table in docs/checks.md."""

from shim.base.versions import spelt
from shim.checks.registry import Check, every_check


def table() -> str:
    rows = ["| Check | Before | Needs | Finding | Cause |", "|---|---|---|---|---|"]
    for check in every_check():
        about = [f"`{check.id}`", _when(check), _needs(check)]
        for id, cause in check.finds.items():
            rows.append("| " + " | ".join([*about, f"`{id}`", cause]) + " |")
            about = ["", "", ""]
    return "\n".join(rows)


def _when(check: Check) -> str:
    parts = [check.commands.description]
    if check.since:
        parts.append(f"from {spelt(check.since)}")
    if check.before:
        parts.append(f"releases before {spelt(check.before)}")
    return "; ".join(parts)


def _needs(check: Check) -> str:
    configs = [f"`{check.configs[0]}`"] if len(check.configs) == 1 else []
    if len(check.configs) > 1:
        configs = ["a config"]
    return ", ".join([*configs, *(need.value for need in check.needs)])


if __name__ == "__main__":
    print(table())
