"""Generators, prices, analysis and layers, through the program."""

import collections
import json

import pytest

DESIGNS = {
    "slimfly": "slimfly --q {q}", "dragonfly": "dragonfly --p {p} --arrangement {arrangement}",
    "hyperx": "hyperx --dimensions {L} --size {S}", "fattree": "fattree --k {k}",
    "complete": "complete --routers {n}"}


def test_statistics_equal_the_reference(fabric, corpus):
    for known in json.loads((corpus / "data/fabric/topologies.json").read_text())["topologies"]:
        file = fabric.generate(DESIGNS[known["name"].split("_")[0]].format(**known["params"]))
        found = fabric(f"analyze {file} --samples 1")
        for field in "routers", "links", "endpoints":
            assert found[field] == known[field], known["name"]
        edges = found.get("between_edge_routers"), known.get("edge_routers_only")
        for ours, theirs in (found, known), edges:
            if theirs:
                assert ours["diameter"] == theirs["diameter"]
                assert ours["distances"] == theirs["distance_hist"]
                assert ours["shortest_paths"] == theirs["shortest_path_count_hist"]
                assert ours["mean_distance"] == pytest.approx(theirs["mean_distance"], abs=1e-6)
                assert ours["single_path_share"] == pytest.approx(theirs["frac_one_shortest_path"], abs=1e-6)


@pytest.mark.parametrize("name, design", [
    ("clique", "complete --routers 101"), ("SF19", "slimfly --q 19"), ("JF_SF", "slimfly --q 19"),
    ("XP32", "xpander --degree 32"), ("HX3_11", "hyperx --dimensions 3 --size 11"),
    ("DF8_absolute", "dragonfly --p 8"), ("FT36", "fattree --k 36")])
def test_diversity_is_within_three_points_of_the_reference(fabric, corpus, name, design):
    references = json.loads((corpus / "data/fabric/diversity.json").read_text())["cdp_pi"]
    known = next(one for one in references if one["name"] == name)
    found = fabric(f"analyze {fabric.generate(design)} --hops {known['l']}" + " --jellyfish" * ("JF" in name))
    found = found.get("jellyfish", found)
    assert found["degree"] == known["k"]
    assert found["disjoint_paths"]["mean_percent"] == pytest.approx(known["cdp_mean_pct"], abs=3)
    assert 100 * found["disjoint_paths"]["p1"] / known["k"] == pytest.approx(known["cdp_p1_pct"], abs=3)
    assert found["disjoint_paths"]["three_share"] == pytest.approx(known["frac_ge3"], abs=0.03)
    assert found["interference"]["mean_percent"] == pytest.approx(known["pi_mean_pct"], abs=3)


def degrees(fabric, file):
    links = json.loads((fabric.path / file).read_text())["links"]
    assert len({frozenset((link["a_end"], link["z_end"])) for link in links}) == len(links)
    return set(collections.Counter(link[end] for link in links for end in ("a_end", "z_end")).values())


@pytest.mark.parametrize("q", [3, 4, 8, 9, 13, 16, 25, 27, 32])
def test_every_prime_power_gives_a_regular_graph_of_diameter_two(fabric, q):
    file = fabric.generate(f"slimfly --q {q}")
    found = fabric(f"analyze {file} --samples 1")
    assert (found["routers"], found["diameter"]) == (2 * q * q, 2)
    assert degrees(fabric, file) == {(3 * q - {0: 0, 1: 1, 3: -1}[q % 4]) // 2}


@pytest.mark.parametrize("design, degree", [
    ("jellyfish --routers 60 --degree 7", 7), ("jellyfish --routers 60 --degree 2", 2),
    ("jellyfish --routers 8 --degree 7", 7), ("xpander --degree 3 --lift 9", 3)])
def test_random_graphs_are_simple_regular_and_connected(fabric, design, degree):
    file = fabric.generate(design)
    assert degrees(fabric, file) == {degree}
    assert fabric(f"analyze {file}")["connected"]


@pytest.mark.parametrize("design, nearest", [
    ("slimfly --q 6", "5 (50 routers) and 7"), ("slimfly --q 20", "19 (722 routers) and 23"),
    ("slimfly --q 2", "is 3"), ("slimfly --q 99999999999", "is 109"), ("fattree --k 7", "6 and 8"),
    ("fattree --k 4 --oversubscription 1.2", "1 and 1.5"), ("dragonfly --p 0", "is 1"),
    ("hyperx --dimensions 3 --size 1", "is 2"), ("jellyfish --routers 9 --degree 3", "8 or 10 routers"),
    ("jellyfish --routers 9 --degree 9", "is 8"), ("xpander --degree 1", "is 3")])
def test_impossible_parameters_name_the_nearest_valid_ones(fabric, design, nearest):
    assert nearest in fabric.refusal(f"generate {design} -o never.json")
    assert not (fabric.path / "never.json").exists()


def test_the_search_names_designs_that_generate_makes(fabric):
    designs = fabric("search --endpoints 1000 --radix 24")["designs"]
    assert {one["generate"].split()[0] for one in designs} == {*DESIGNS, "xpander", "jellyfish"}
    gaps = [abs(one["endpoints"] - 1000) for one in designs]
    assert gaps == sorted(gaps)
    assert [one["endpoints"] for one in designs if "slimfly" in one["generate"]] == [1134, 768]
    for one in designs:
        priced = fabric(f"cost {fabric.generate(one['generate'])}")
        assert priced == {field: one[field] for field in ("endpoints", "radix", "cost")}
        assert priced["radix"] <= 24


def test_prices_come_from_a_file(fabric):
    file = fabric.generate("fattree --k 4 --oversubscription 2")
    prices = "router: 1000\nport: 10\nendpoint_cable: 1\nlocal_cable: 2\nglobal_cable: 5\n"
    assert fabric(f"cost {file} --prices {fabric.write('p.yaml', prices)}")["cost"] == {
        "routers": 20 * 1000 + 96 * 10, "links": 16 * 2 + 16 * 5, "endpoint_links": 32, "total": 21104,
        "per_endpoint": 21104 / 32}
    for text, message in (prices.replace("port", "pot"), "p.yaml:2"), (prices[13:], "`router` is missing"):
        assert message in fabric.refusal(f"cost {file} --prices {fabric.write('p.yaml', text)}")


def test_parallel_links_are_distinct_paths(fabric):
    file = fabric.inventory(dict.fromkeys("abc", {}), ["ab", "ab", "ab", "bc", "bc", "cc"])
    found = fabric(f"analyze {file}")
    assert (found["links"], found["shortest_paths"]) == (5, {"2": 1, "3": 1, "6": 1})
    assert set(found["disjoint_paths"]["histogram"]) == {"2", "3"}


def test_failed_and_drained_devices_are_left_out_on_request(fabric):
    file = fabric.inventory({"a": {}, "b": {"drained": True}, "c": {}, "d": {"status": "Offline"}},
                            ["ab", "bc", "cd", "da", ("a", "c", {"LINK_STATUS": "DOWN"})])
    for options, size in [("", (4, 5)), ("--skip-drained", (3, 3)), ("--skip-failed", (3, 2)),
                          ("--without [ab]", (2, 1))]:
        found = fabric(f"analyze {file} {options}")
        assert (found["routers"], found["links"], found["connected"]) == (*size, True)
    assert "matches no device" in fabric.refusal(f"analyze {file} --without e")


def test_a_disconnected_graph_is_reported_as_such(fabric):
    file = fabric.inventory(dict.fromkeys("abcde", {}), ["ab", "bc", "de"])
    found = fabric(f"analyze {file} --jellyfish --workload uniform")
    assert (found["connected"], found["components"], found["diameter"]) == (False, 2, None)
    assert "does not reach d, e" in fabric.text(f"analyze {file}")
    for command in f"route {file}", f"sweep {file}", f"simulate {file} --workload uniform":
        assert "disconnected" in fabric.refusal(command)


def test_remapping_spreads_flows_that_collide(fabric):
    file = fabric.generate("slimfly --q 7")
    assert fabric(f"analyze {file} --workload adversarial")["collisions"]["histogram"] == {"6": 98}
    assert fabric(f"analyze {file} --workload adversarial --remap")["collisions"]["max"] <= 3


def test_three_disjoint_paths_on_slim_fly_19(fabric):
    file = fabric.generate("slimfly --q 19")
    sampled = fabric(f"route {file} --layers 9 --rho 0.6")
    assert sampled["three_disjoint_share"] >= 0.97 > sampled["by_layer"][4]["three_disjoint_share"]
    assert fabric(f"route {file} --layers 5 --method overlap")["three_disjoint_share"] >= 0.97


def test_the_sweep_recommends_what_route_delivers(fabric):
    file = fabric.generate("slimfly --q 7")
    swept = fabric(f"sweep {file}")
    best, sampled = swept["recommended"], swept["recommended_random"]
    for choice, method in (best, "--method overlap"), (sampled, f"--rho {sampled['rho']}"):
        routed = fabric(f"route {file} --layers {choice['layers']} {method}")
        assert routed["three_disjoint_share"] == choice["three_disjoint_share"] >= 0.97
        assert routed["by_layer"][-2]["three_disjoint_share"] < 0.97
    assert not fabric(f"sweep {fabric.generate('fattree --k 4')}", status=1)["target_met"]


@pytest.mark.parametrize("design", ["slimfly --q 5", "complete --routers 260"])
def test_tables_are_read_back_and_checked(fabric, design):
    assert fabric(f"route {fabric.generate(design)} --layers 3 -o routes.json") == fabric("check routes.json")
    routes = json.loads((fabric.path / "routes.json").read_text())
    routes["layers"][1][9] = "0" * len(routes["layers"][1][9])
    assert "layer 1 loops at" in fabric.refusal(f"check {fabric.write('bad.json', json.dumps(routes))}")
    routes["layers"][1].pop()
    assert "another set of routers" in fabric.refusal(f"check {fabric.write('bad.json', json.dumps(routes))}")


def test_too_sparse_a_layer_names_the_least_rho(fabric):
    assert "value is 0.28" in fabric.refusal(f"route {fabric.generate('slimfly --q 5')} --rho 0.1")


@pytest.mark.parametrize("name", ["fabric.json", "fabric.yaml", "fabric.csv", "fabric.graphml", "fabric"])
def test_a_generated_fabric_is_imported_whatever_its_name(fabric, workspace, name):
    workspace.cli("inventory", "import", fabric.path / fabric.generate("fattree --k 4", name))
    stored, direct = workspace.json("fabric", "analyze"), fabric(f"analyze {name}")
    for field in "routers", "links", "endpoints", "shortest_paths":
        assert stored[field] == direct[field]
