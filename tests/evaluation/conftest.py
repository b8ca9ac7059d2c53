import pytest

from commandasr.evaluation import cache


@pytest.fixture(autouse=True)
def score_cache(tmp_path, monkeypatch):
    """An empty cache for scores, while the models stay where they are."""
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache"
