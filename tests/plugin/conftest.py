import pytest
from vtysh import Router


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    started = Router(tmp_path_factory.mktemp("router"))
    yield started
    started.close()


@pytest.fixture
def real(new_workspace):
    return new_workspace(simulated=False)
