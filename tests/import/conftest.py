import pytest
from importing import Importer


@pytest.fixture
def importer(tetmc):
    return Importer(tetmc)
