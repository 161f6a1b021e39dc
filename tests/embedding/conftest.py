import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty vector cache for each test."""
    monkeypatch.setenv("WORKBOOK_CACHE", str(tmp_path / "caché"))
    return tmp_path / "caché"
