import pytest

from react_core.services.lab import open_lab


@pytest.fixture
def laptop(no_recordings, tmp_path, monkeypatch):
    def opened(name):
        monkeypatch.setenv("REACT_LAB_HOME", str(tmp_path / name))
        return open_lab("first")

    return opened
