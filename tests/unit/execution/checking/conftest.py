import pytest

from vecdialect.execution.checking import functions
from vecdialect.execution.checking.proving.prover import GaveUp


@pytest.fixture
def without_proofs(monkeypatch):
    """For tests of what testing finds by itself."""
    monkeypatch.setattr(functions, "prove", lambda *_, **__: GaveUp("it is turned off"))
