import pytest
from services import Services


@pytest.fixture
def new_services(tmp_path):
    made = []

    def make(devices=None):
        made.append(Services(tmp_path / f"services{len(made)}", devices))
        return made[-1]

    yield make
    for workspace in made:
        workspace.close()


@pytest.fixture
def services(new_services):
    return new_services()
