import pytest

from tests.helpers import read


@pytest.fixture
def incident(recorded):
    return read(recorded("incident"))
