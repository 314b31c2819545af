from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import Cluster
from postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def cluster(postgres, new_workspace):
    """A team with an empty database, and no members yet."""
    made = Cluster(postgres, new_workspace)
    yield made
    made.close()


@pytest.fixture
def background():
    """Runs a call on another thread."""
    pool = ThreadPoolExecutor(16)
    yield pool.submit
    pool.shutdown(wait=False)
