"""`fabric deploy` as a task, on simulated routers."""

import pytest


@pytest.fixture
def network(workspace):
    workspace.cli("fabric", "generate", "slimfly", "--q", 3, "-o", "slimfly.json")
    workspace.cli("inventory", "import", "slimfly.json")
    for seed in 1, 2:
        workspace.cli("fabric", "route", "--layers", 3, "--seed", seed, "-o", f"{seed}.json")
    return workspace


def test_a_dry_run_touches_nothing(network):
    before = network.attributes()
    assert network.json("fabric", "deploy", "1.json", "--dry-run")["fabric"]["entries"] == 3 * 18 * 17
    assert network.attributes() == before and network.sim("r00")["calls"] == ["fabric_ready"]


def test_deploying_twice_changes_no_route(network):
    assert network.json("fabric", "deploy", "1.json", "--prefix", "172.16.0.0/12")["state"] == "committed"
    again = network.json("fabric", "deploy", "1.json")["fabric"]
    assert (again["entries"], again["rounds"], again["addresses"]["r02"][0]) == (0, [18], "172.16.2.1")


def test_a_failure_rolls_back_to_the_earlier_tables(network):
    network.cli("fabric", "deploy", "1.json")
    before = network.attributes()
    network.cli("sim", "fail", "r05", "fabric")
    task = network.json("fabric", "deploy", "2.json", "--on-failure", "rollback", status=1)
    assert task["state"] == "rolled-back"
    assert network.attributes() == before


def test_withdrawing_allows_other_addresses(network):
    network.cli("fabric", "deploy", "1.json")
    refusal = network.cli("fabric", "deploy", "1.json", "--select", "address", status=2)
    assert "fabric withdraw" in refusal.stderr
    network.cli("fabric", "withdraw", ".*")
    addresses = network.json("fabric", "deploy", "1.json", "--select", "address")["fabric"]["addresses"]
    assert addresses["r01"] == ["10.128.1.1", "10.132.1.1", "10.136.1.1"]


@pytest.mark.parametrize("arguments, message", [
    (["slimfly.json"], "has no layers"), (["other.json"], "which the inventory does not have"),
    (["1.json", "--prefix", "10.0.0.0/16"], "a /15 prefix or /25 subnets"),
    (["1.json", "--prefix", "10.0.0.1/8"], "bits set"), (["many.json"], "at most 16 layers")])
def test_what_cannot_be_deployed_changes_nothing(network, arguments, message):
    network.cli("fabric", "generate", "jellyfish", "--routers", 18, "--degree", 5, "-o", "jellyfish.json")
    network.cli("fabric", "route", "jellyfish.json", "-o", "other.json")
    network.cli("fabric", "route", "--layers", 17, "-o", "many.json")
    assert message in network.cli("fabric", "deploy", *arguments, status=2).stderr
    assert network.sim("r00")["calls"] == []
