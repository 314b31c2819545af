import pytest
from netconfd import Netconfd, interfaces

FIRST = interfaces(("eth0", "<description>first</description>"), ("eth1", ""))


@pytest.fixture(scope="package")
def netconfd():
    """0 to 2 have confirmed commits, 3 has only running and startup, and 4 speaks only NETCONF 1.0."""
    servers = Netconfd([], [], [], ["--target=running", "--with-startup=true"], ["--protocols=netconf1.0"])
    yield servers
    servers.close()


@pytest.fixture
def network(new_workspace, netconfd):
    """Makes a workspace of the devices with the given numbers, each with the same first configuration."""

    def make(*indexes, **settings):
        for index in indexes:
            netconfd.reset(index, FIRST)
        workspace = new_workspace(simulated=False)
        workspace.add_devices(netconfd.devices(*indexes, **settings))
        return workspace

    return make
