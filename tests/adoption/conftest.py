import pytest
from shop import open_shop


@pytest.fixture
def shop(project):
    return open_shop(project)
