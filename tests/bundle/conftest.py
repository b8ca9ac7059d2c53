import sys
import zipfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def version1():
    """Never make this file again: it stands for the bundles that users have."""
    return Path(__file__).with_name("version1.bundle")


@pytest.fixture
def no_pynini(monkeypatch):
    monkeypatch.setitem(sys.modules, "pynini", None)


@pytest.fixture
def edited(version1, tmp_path):
    """A copy of the version 1 bundle, after `change` has worked on its members."""

    def edited(change):
        with zipfile.ZipFile(version1) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        change(members)
        with zipfile.ZipFile(tmp_path / "edited.bundle", "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return tmp_path / "edited.bundle"

    return edited
