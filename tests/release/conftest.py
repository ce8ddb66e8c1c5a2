import pytest
from release.stored import PROJECT_TREES, Release, releases


@pytest.fixture(scope="session", params=releases())
def release(request):
    return Release(request.param)


@pytest.fixture
def stored(release, project):
    """The project as the release left it: built, synced for all agents, and with its records."""
    release.restore(project, *PROJECT_TREES)
    return project
