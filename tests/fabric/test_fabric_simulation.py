"""The packet simulator against closed forms, htsim's results and what its transports are known to do."""

import collections
import csv
import json
import xml.etree.ElementTree as ElementTree

import pytest

PROFILES = {"A": "--link-speed 100G --mtu 4000 --queue 35 --window 50 --latency 1us",
            "B": "--link-speed 10G --mtu 9000 --queue 8 --window 23 --latency 1us"}


def rows(fabric, name):
    with open(fabric.path / name) as file:
        return list(csv.DictReader(file))


def matrix(fabric, *lines):
    return "--traffic " + fabric.write("flows.cm", "\n".join(lines))


@pytest.mark.parametrize("profile, packets, packet_us, header_us", [
    ("A", 500, 4064 * 8 / 1e5, 64 * 8 / 1e5), ("B", 223, 9064 * 8 / 1e4, 64 * 8 / 1e4)])
def test_one_flow_matches_the_closed_form(fabric, profile, packets, packet_us, header_us):
    traffic = matrix(fabric, "Nodes 128", "Connections 1", "0->127 id 1 start 0 size 2000000")
    run = fabric(f"simulate {fabric.generate('fattree --k 8')} {traffic} --balance spray {PROFILES[profile]}")
    assert run["fct_us"]["mean"] == pytest.approx((packets + 5) * packet_us + 12 + 6 * header_us, abs=0.005)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("traffic, k", [("perm_128_2MB", 8), ("incast_128_2MB", 8), ("perm_1024_2MB", 16)])
def test_completion_times_are_near_those_of_htsim(fabric, corpus, profile, traffic, k):
    data = corpus.resolve() / "data/fabric"
    known = next(run for run in map(json.loads, (data / "htsim_results.jsonl").read_text().splitlines())
                 if (run["tm"], run["profile"], run["strat"]) == (traffic, profile, "perm"))
    run = fabric(f"simulate {fabric.generate(f'fattree --k {k}')} --traffic {data / traffic}.cm "
                 f"--transport ndp --balance spray {PROFILES[profile]}")
    assert (run["finished"], run["packets"]) == (known["finished"], known["new_pkts"])
    assert run["fct_us"]["mean"] == pytest.approx(known["fct_us"]["mean"], rel=0.05)
    assert run["fct_us"]["p99"] == pytest.approx(known["fct_us"]["p99"], rel=0.10)


def bottleneck(fabric, transport):
    """Five long flows into one endpoint: the bottleneck's row, and each flow's bytes."""
    traffic = matrix(fabric, *(f"{n}->0 start {n * 100_000_000} size 1GB" for n in range(1, 6)))
    fabric(f"simulate {fabric.generate('complete --routers 2 --concentration 6')} {traffic} --until 200ms "
           f"--transport {transport} --link-speed 10G --mtu 1460 --latency 10us --queue 200 --mark 20 "
           "--flows-csv flows.csv --links-csv links.csv")
    link = next(row for row in rows(fabric, "links.csv") if row["to"] == "endpoint 0")
    return link, [int(row["delivered_bytes"]) for row in rows(fabric, "flows.csv")]


def test_dctcp_fills_a_link_fairly_with_a_short_queue(fabric):
    link, shares = bottleneck(fabric, "dctcp")
    assert float(link["load"]) > 0.99
    assert 10 < float(link["mean_queue"]) < 20 + 5
    assert link["dropped"] == "0"
    assert sum(shares) ** 2 / (5 * sum(share ** 2 for share in shares)) > 0.99


def test_tcp_fills_the_queue_as_well(fabric):
    link, _ = bottleneck(fabric, "tcp")
    assert float(link["load"]) > 0.95
    assert float(link["mean_queue"]) > 100
    assert int(link["dropped"]) > 0


def test_priority_keeps_retransmissions_from_being_trimmed_again(fabric):
    plain, favoured = fabric(f"simulate {fabric.generate('fattree --k 8')} --workload permutation "
                             "--balance ecmp --transport ndp,ndp-priority")["runs"]
    assert plain["finished"] == favoured["finished"] == 128
    assert favoured["trimmed"] < plain["trimmed"]


@pytest.mark.parametrize("transport", ["ndp", "dctcp"])
def test_layers_beat_shortest_paths_on_adversarial_traffic(fabric, transport):
    runs = fabric(f"simulate {fabric.generate('slimfly --q 5')} --workload adversarial "
                  f"--transport {transport} --balance ecmp,letflow,layers")["runs"]
    ecmp, letflow, layers = (run["fct_us"]["mean"] for run in runs)
    assert layers < 0.8 * min(ecmp, letflow)


@pytest.mark.parametrize("failure, shares", [
    ("", {"a": 150, "b": 450, "x": 150, "y1": 150, "y2": 150, "y3": 150, "t": 600}),
    ("--fail y3,t@0", {"a": 200, "b": 400, "x": 200, "y1": 200, "y2": 200, "t": 600})])
def test_spraying_gives_each_shortest_path_an_equal_share(fabric, failure, shares):
    links = [link.split("-") for link in "s-a a-x x-t s-b b-y1 b-y2 b-y3 y1-t y2-t y3-t".split()]
    routers = {name: {"endpoints": int(name in "st")} for link in links for name in link}
    file = fabric.inventory(routers, links)
    fabric(f"simulate {file} {matrix(fabric, '0->1 start 0 size 2400000')} --links-csv l.csv {failure}")
    arrived = collections.Counter()
    for row in rows(fabric, "l.csv"):
        if "endpoint" not in row["from"] + row["to"]:
            arrived[row["to"]] += int(row["packets"])
    assert +arrived == shares


def test_a_run_depends_only_on_its_seed(fabric):
    command = (f"simulate {fabric.generate('dragonfly --p 2')} --workload uniform --size 100KB --rate 20000 "
               "--duration 200us --remap --balance layers --seed ")
    first, second = fabric(command + "1,2")["runs"]
    assert {**fabric(command + "2"), "label": ""} == {**second, "label": ""}
    assert first["fct_us"] != second["fct_us"]


@pytest.mark.parametrize("options, targets", [
    ("off-diagonal --offset 15", [4]), ("shuffle", [10]), ("stencil --offset 4", [1, 4, 6, 9]),
    ("adversarial", [13]), ("incast", [0]), ("incast --group 4", [4]), ("all-to-all --group 4", [4, 6, 7]),
    ("all-reduce --group 4", [6] * 6)])
def test_whom_endpoint_five_sends_to(fabric, options, targets):
    run = fabric(f"simulate {fabric.generate('fattree --k 4')} --workload {options} --size 8KB "
                 "--flows-csv f.csv")
    assert run["finished"] == run["flows"]
    assert sorted(int(row["to"]) for row in rows(fabric, "f.csv") if row["from"] == "5") == targets


@pytest.mark.parametrize("workload", ["all-to-all", "all-reduce"])
def test_endpoints_that_are_left_over_form_a_smaller_group(fabric, workload):
    run = fabric(f"simulate {fabric.generate('fattree --k 4')} --workload {workload} --group 9 --size 8KB "
                 "--flows-csv f.csv")
    assert run["finished"] == run["flows"]
    assert {int(row["to"]) for row in rows(fabric, "f.csv") if int(row["from"]) >= 9} == set(range(9, 16))


def test_a_matrix_is_not_moved_to_other_endpoints_by_leaving_out_a_router(fabric):
    (fabric.path / "one.cm").write_text("Nodes 200\nConnections 1\n0->15 start 0 size 4000\n")
    words = f"simulate {fabric.generate('slimfly --q 5')} --traffic one.cm --without r00"
    assert "would renumber the endpoints" in fabric.start(words, 2).stderr


def test_a_remapped_permutation_is_one(fabric):
    fabric(f"simulate {fabric.generate('fattree --k 4')} --workload permutation --remap --flows-csv f.csv")
    for end in "from", "to":
        assert sorted(int(row[end]) for row in rows(fabric, "f.csv")) == list(range(16))


def test_poisson_arrivals_with_sizes_from_a_file(fabric):
    sizes = fabric.write("sizes.csv", "\ufeffFlow sizes\r\nbytes;share\r\n\r\n0;0\r\n1000;50\r\n9000;100\r\n")
    fabric(f"simulate {fabric.generate('fattree --k 4')} --workload uniform --sizes {sizes} --rate 50000 "
           "--duration 10ms --flows-csv f.csv")
    flows = rows(fabric, "f.csv")
    assert len(flows) == pytest.approx(8000, rel=0.05)
    assert sum(int(row["bytes"]) for row in flows) / len(flows) == pytest.approx(2750, rel=0.05)
    # The counts of a Poisson process vary as much as their mean.
    counts = collections.Counter((row["from"], float(row["start_us"]) // 200) for row in flows).values()
    assert sum((count - 10) ** 2 for count in counts) / 800 == pytest.approx(10, rel=0.2)


@pytest.mark.parametrize("text", [
    "size (KB),cdf\n1,0\n20,0.55\n150,1", "1000.000 0\n20000.000 0.550\n150000.000 1.000",
    "1KB 0\n20KB 55%\n150KB 100%", "bytes;share\n1000;0\n20000;0,55\n150000;1",
    'Web search\nCDF,Note,"Flow size"\n0,a,1000\n0.55,b,20000\n1,c,150000'])
def test_sizes_are_the_same_however_they_are_saved(fabric, text):
    command = f"simulate {fabric.generate('fattree --k 4')} --workload uniform --sizes "
    plain = fabric(command + fabric.write("plain.txt", "1000 0\n20000 0.55\n150000 1"))
    assert fabric(command + fabric.write("saved.csv", text)) == plain


def test_a_size_whose_point_may_mark_thousands_is_refused(fabric):
    command = f"simulate {fabric.generate('fattree --k 4')} --workload uniform --sizes "
    assert "s.csv:2: the point in 20.000" in fabric.refusal(command + fabric.write("s.csv", "0;0\n20.000;1"))


def test_triggers_start_flows(fabric):
    traffic = matrix(fabric, "0->1 start 0 size 1000 send_done_trigger 1",
                     "2->3 start 0 size 1MB send_done_trigger 1",
                     "4->5 trigger 1 size 1000 recv_done_trigger 2",
                     "6->7 trigger 2 size 1000", "8->9 trigger 2 size 1000",
                     "trigger id 1 barrier count 2", "trigger id 2 multishot")
    run = fabric(f"simulate {fabric.generate('fattree --k 4')} {traffic} --flows-csv f.csv")
    _, long, joined, next_one, never = rows(fabric, "f.csv")
    assert joined["start_us"] == long["fct_us"]
    assert 0 < float(next_one["start_us"]) - float(joined["start_us"]) < float(joined["fct_us"])
    assert (never["start_us"], run["finished"]) == ("", 4)


def test_a_receiver_serves_the_lower_prio_first(fabric):
    traffic = matrix(fabric, "1->0 start 0 size 4MB prio 2", "2->0 start 0 size 4MB prio 1")
    fabric(f"simulate {fabric.generate('fattree --k 4')} {traffic} --flows-csv f.csv")
    slow, fast = (float(row["fct_us"]) for row in rows(fabric, "f.csv"))
    assert fast < 0.7 * slow


@pytest.mark.parametrize("transport", ["ndp", "tcp"])
def test_flows_get_past_a_link_that_fails(fabric, transport):
    traffic = matrix(fabric, "0->2 start 0 size 2MB")
    command = (f"simulate {fabric.generate('complete --routers 3')} {traffic} "
               f"--transport {transport} --links-csv l.csv --fail r0,r1@50us")
    run = fabric(command)
    packets = {(row["from"], row["to"]): int(row["packets"]) for row in rows(fabric, "l.csv")}
    assert (run["finished"], run["packets"]) == (1, 500) and run["dropped"] > 0
    assert 0 < packets["r0", "r1"] < 160 and packets["r2", "r1"] > 340
    assert fabric(command + " --fail r2@60us")["finished"] == 0


def test_a_matrix_can_fail_links_from_the_start(fabric):
    traffic = matrix(fabric, "0->15 start 0 size 1MB", "failure switch_type AGG switch_id 1 link_id 0")
    assert fabric(f"simulate {fabric.generate('fattree --k 4')} {traffic} --links-csv l.csv")["dropped"] == 0
    used = {row["to"] for row in rows(fabric, "l.csv") if row["packets"] != "0"}
    assert {name for name in used if name.startswith("core")} == {"core0", "core1", "core3"}


@pytest.mark.parametrize("text, message", [
    ("Nodes 128", "flows.cm:1: the matrix is for 128 endpoints, and the fabric has 16"),
    ("\n0->16 start 0 size 1", "flows.cm:2: there is no endpoint 16"), ("0->0 start 0 size 1", "to itself"),
    ("0->1 start 0", "needs a size"), ("0->1 size 5", "either a start or a trigger"),
    ("0->1 start 0 size", "ends too early"), ("0->1 trigger 3 size 5", "trigger 3 is used"),
    ("Connections 2\n0->1 start 0 size 1", "announces 2 connections and has 1"), ("", "no flows")])
def test_a_bad_matrix_is_refused_with_its_cause(fabric, text, message):
    assert message in fabric.refusal(f"simulate {fabric.generate('fattree --k 4')} {matrix(fabric, text)}")


@pytest.mark.parametrize("options, message", [
    ("--latency 1", "with its unit"), ("--link-speed 100", "with its unit"),
    ("--transport quic", "takes ndp"), ("--link-speed 10GB/s", "says bytes"),
    ("--queue 0", "nearest valid value is 2"), ("--rate 5", "go together"), ("--group 4", "take a group"),
    ("--balance ecmp --rho 0.8", "go with --balance layers"), ("--fail edge0,edge1", "no such link"),
    ("--rate 1e9 --duration 1s", "the limit is"), ("--size 100GB --mtu 64", "the limit is")])
def test_bad_settings_are_refused_with_their_cause(fabric, options, message):
    file = fabric.generate("fattree --k 4")
    assert message in fabric.refusal(f"simulate {file} --workload uniform {options}")


def test_names_stay_text_in_plots_and_tables(fabric):
    files = [fabric.generate("fattree --k 4", name) for name in ("<a&b>.json", "=1+1.json")]
    fabric(f"simulate {' '.join(files)} --workload uniform --plots plots --flows-csv f.csv")
    for plot in "completion.svg", "load.svg":
        texts = ElementTree.parse(fabric.path / "plots" / plot).getroot().itertext()
        assert {"<a&b>", "=1+1"} <= set(texts)
    assert rows(fabric, "f.csv")[-1]["run"] == "'=1+1"
