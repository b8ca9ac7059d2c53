import json
from textwrap import dedent

import pytest


@pytest.fixture
def write(tmp_path):
    def write(text, name="house.yaml"):
        (tmp_path / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def rows(run):
    return lambda *arguments, **how: [json.loads(row) for row in run(*arguments, "--json", **how).stdout.splitlines()]
