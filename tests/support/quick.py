"""The pytest plugin of `make quick`: it leaves to `make test` each test that asks for an outside tool."""

import pytest

from tests.support import tools

_LEFT = "left to make test"


def pytest_configure():
    def leave_out(name):
        pytest.skip(f"{_LEFT}: it needs {name}", allow_module_level=True)

    tools.on_need = leave_out


def pytest_report_teststatus(report):
    if report.skipped and _LEFT in str(report.longrepr):
        return _LEFT, "", "LEFT"
    return None
