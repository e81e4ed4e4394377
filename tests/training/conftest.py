import pytest

from tests.support import PEERS, need


@pytest.fixture(scope="session")
def smollm2():
    need((PEERS / "smollm2-135m").is_dir(), f"SmolLM2-135M is not in {PEERS}")
    return PEERS / "smollm2-135m"
