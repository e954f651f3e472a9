import pytest

from tests.support import tools


@pytest.mark.linux
def test_the_workflow_passes_actionlint(run):
    checker = f"-shellcheck={tools.tool('shellcheck', 'shellcheck')}"
    result = run(tools.tool("actionlint", "actionlint"), checker, tools.ROOT / ".github/workflows/test.yml")
    assert (result.returncode, result.stdout) == (0, "")
