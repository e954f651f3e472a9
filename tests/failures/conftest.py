import pytest

from tests.failures.logs import log_file


@pytest.fixture
def log(tmp_path):
    def write(*records, form=log_file):
        lines = (record if isinstance(record, str) else form(*record) for record in records)
        with open(tmp_path / "install.log", "a", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
        return tmp_path / "install.log"

    return write
