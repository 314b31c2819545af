import xml.etree.ElementTree

import pytest
from p4_tools import EXAMPLES, p4, refusal, v1model, write, write_pcap
from pytest import approx

ROUTER = EXAMPLES / "router.p4"
PARSER = (ROUTER, "--part", "parser")
TABLE = """action a() { hdr.h.a = 1; } action b() {}
    table t { key = { hdr.h.c: %s; } actions = { a; b; } size = %d; }"""


def profile(folder, ipv4, miss):
    return write(folder, "traffic.yaml", f"cache_miss: {miss}\nbranches:\n  start: {{0x800: {ipv4}}}\n")


def test_the_papers_case_study():
    report = p4("cost", *PARSER, "--target", "paper", "--line-rate", "10G", status=1)
    assert (report["best"], report["worst"], report["budget"]) == (117, 1055, 288)
    assert report["formula"]["average"] == "117 + 101p + 558m + 279pm"
    assert (report["average"], report["variance"], report["share_over_budget"]) == approx(
        (237.25, 21668.0275, 0.2305)
    )
    assert [crossing["value"] for crossing in report["crossings"][1:]] == approx([70 / 837, 19 / 62])
    assert [(line["line"], line["cycles"]) for line in report["worst_path"]] == [
        (15, 380),
        (16, 279),
        (17, 16),
        (16, 0),
        (22, 380),
    ]
    assert report["assumed"]["branches"][0]["arms"] == {"ipv4": 0.5, "accept": 0.5}


def test_word_copies():
    report = p4("cost", *PARSER, "--target", "paper-words")
    assert (report["best"], report["worst"], report["formula"]["average"]) == (
        45,
        923,
        "45 + 41p + 558m + 279pm",
    )


def test_stated_traffic_is_judged_by_its_mean_unless_the_worst_is_asked_for(tmp_path):
    options = (*PARSER, "--line-rate", "10 Gbit/s", "--traffic")
    report = p4("cost", *options, profile(tmp_path, 1, "8%"))
    assert (report["average"], report["share_over_budget"]) == approx((284.96, 0.221312))
    assert report["assumed"]["branches"] == [] and "cache_miss" not in report["assumed"]
    p4("cost", *options, profile(tmp_path, 1, 0.08), "--by", "worst", status=1)
    assert p4("cost", *options, profile(tmp_path, 0, 0.31), status=1)["verdict"] == "over-budget"


def test_crossings_of_an_arm_and_of_a_constant(tmp_path):
    options = ("cost", *PARSER, "--budget", 288, "--traffic", profile(tmp_path, 1, 0.1), "--vary")
    assert p4(*options, "start -> ipv4", status=1)["crossings"][0]["value"] == approx((288 - 172.8) / 128.9)
    assert p4(*options, "MEM_TO_CACHE", status=1)["crossings"][0]["value"] == approx(70 / 0.3)


def test_the_written_formula_and_the_parts_give_the_average(tmp_path):
    report = p4(
        "cost",
        ROUTER,
        "--traffic",
        EXAMPLES / "traffic.yaml",
        "--formula",
        tmp_path / "formula.py",
        "--plot",
        tmp_path / "plot.svg",
    )
    values = {}
    exec((tmp_path / "formula.py").read_text(), values)
    assert values["average"] == approx(report["average"])
    assert sum(stage["average"] for stage in report["stages"]) == approx(report["average"])
    assert sum(line["cycles"] for line in report["worst_path"]) == report["worst"]
    assert "average" in [node.text for node in xml.etree.ElementTree.parse(tmp_path / "plot.svg").iter()]


def test_no_constant_clashes_with_a_term_of_the_written_formula(tmp_path):
    target = write(tmp_path, "t.yaml",
                   "extends: paper\nconstants: {c1: 7, w1: 9}\noperations: {emit: c1 + w1}")
    report, values = p4("cost", ROUTER, "--target", target, "--formula", tmp_path / "formula.py"), {}
    exec((tmp_path / "formula.py").read_text(), values)
    assert values["average"] == approx(report["average"])


def test_a_capture_gives_what_the_formula_does_at_its_frequencies(tmp_path):
    routed = bytes(12) + bytes.fromhex("0800 4500 0073 0000 4000 4011 b861 c0a80001 c0a800c7")
    capture = write_pcap(tmp_path / "traffic.pcap", [routed] * 3 + [bytes(60)])
    assert p4("cost", *PARSER, "--traffic", capture, "--cache-miss", 0)["average"] == 117 + 101 * 0.75
    report = p4("cost", ROUTER, "--traffic", capture, "--entries", EXAMPLES / "router.stf")
    assert report["capture"]["operations"]["table_lpm"] == 3 and report["capture"]["outside_bounds"] == 0
    assert report["average"] == approx(report["capture"]["average_by_formula"])
    capture.write_bytes(capture.read_bytes()[:-1])
    assert "cut short" in refusal("cost", ROUTER, "--traffic", capture)


def test_a_captures_frames_set_the_budget(tmp_path):
    def sizes(*options):
        report = p4("cost", ROUTER, "--line-rate", "100M", "--clock", "1GHz", *options)
        return report["frame_bytes"], report["budget"], report["assumed"].get("frame_bytes")

    capture = "--traffic", write_pcap(tmp_path / "mixed.pcap", [bytes(42), bytes(1196)])
    assert sizes() == (64, 84 * 80, 64)
    assert sizes(*capture) == (632, 652 * 80, None)
    assert sizes(*capture, "--by", "worst") == (64, 84 * 80, None)
    assert sizes(*capture, "--frame-size", 100) == (100, 120 * 80, None)


def test_a_plot_into_a_missing_folder_is_bad_input(tmp_path):
    assert "its folder does not exist" in refusal("cost", ROUTER, "--plot", tmp_path / "none" / "cost.svg")


def test_a_captured_packet_past_the_targets_limits_sets_the_worst_case(tmp_path):
    loop = "apply { for (bit<16> i = 0; i < hdr.h.c + 2000; i = i + 1) { hdr.h.b = hdr.h.b + 1; } }"
    capture = write_pcap(tmp_path / "one.pcap", [bytes(60)])
    report = p4("cost", v1model(tmp_path, ingress=loop), "--traffic", capture)
    assert report["capture"]["outside_bounds"] == 1 and report["worst"] >= report["average"]


def test_a_capture_without_its_headers_is_refused(tmp_path):
    capture = write_pcap(tmp_path / "cut.pcap", [bytes(20)])
    whole = capture.read_bytes()
    capture.write_bytes(whole[:36] + b"\0\1\1\0" + whole[40:])  # The frame's length, in either byte order.
    assert "only 20 bytes" in refusal("cost", ROUTER, "--traffic", capture)


@pytest.mark.parametrize("header, visits", [("hdr.tags.next", 3), ("hdr.tags[0]", 40)])
def test_a_parsers_loop_is_bounded_by_its_stack_or_by_the_packet(tmp_path, header, visits):
    program = v1model(
        tmp_path,
        states=f"""state start {{ packet.extract({header});
        transition select(hdr.tags[0].more) {{ 1: start; default: accept; }} }}""",
    )
    target = write(tmp_path, "short.yaml", "extends: paper\nlimits: {packet_bytes: 40}")
    assert p4("cost", program, "--part", "parser", "--target", target)["worst"] == visits * (380 + 279 + 16)


def test_paths_are_never_listed(tmp_path):
    actions = "action a0() { if (hdr.h.isValid()) { hdr.h.a = 1; } }"
    actions += "".join(f"action a{i + 1}() {{ a{i}(); a{i}(); }}" for i in range(30))
    report = p4("cost", v1model(tmp_path, actions + "apply { a30(); }"), "--part", "ingress")
    assert (report["best"], report["average"], report["worst"]) == approx((7 << 30, 13 << 30, 19 << 30))


def test_a_counted_loop_runs_just_so_often(tmp_path):
    program = v1model(tmp_path, "apply { for (bit<16> i = 0; i < 1000; i += 2) { hdr.h.a = 1; } }")
    report = p4("cost", program, "--part", "ingress")
    assert report["best"] == report["worst"] == 12 + 501 * 17 + 500 * (12 + 20 + 12)


def test_passes_and_replicas_multiply_the_worst_case(tmp_path):
    def worst(limits, **parts):
        target = write(
            tmp_path, "target.yaml", f"extends: paper\noperations: {{replica: 0}}\nlimits: {limits}"
        )
        return p4("cost", v1model(tmp_path, **parts), "--target", target)["worst"]

    again = {"egress": "apply { recirculate_preserving_field_list(1); }"}
    assert worst("{passes: 5}", **again) == 5 * worst("{passes: 1}", **again)
    one, two, nine = (
        worst(f"{{replicas: {n}}}", ingress="apply { standard.mcast_grp = 1; }") for n in (1, 2, 9)
    )
    assert nine - one == 8 * (two - one) > 0


def test_a_diff_names_the_table_that_grew(tmp_path):
    old = v1model(tmp_path, TABLE % ("exact", 100) + "apply { t.apply(); }", name="old.p4")
    new = v1model(tmp_path, TABLE % ("ternary", 4000) + "apply { t.apply(); }", name="new.p4")
    change = p4("diff", old, new, "--budget", p4("cost", old)["worst"], status=1)
    assert (change["old"]["verdict"], change["new"]["verdict"]) == ("within-budget", "over-budget")
    assert [(table["name"], table["worst"]) for table in change["tables"]] == [
        ("I.t", change["change"]["worst"])
    ]


def test_an_extern_without_a_price_is_an_error(tmp_path):
    program = v1model(tmp_path, "apply { encrypt(hdr.h); }", top="extern void encrypt(inout H h);")
    assert "no price for the extern encrypt" in refusal("cost", program)
    target = write(tmp_path, "target.yaml", "extends: paper\nexterns: {encrypt: 10 * bytes}")
    assert p4("cost", program, "--target", target, "--part", "ingress")["worst"] == 40


@pytest.mark.parametrize(
    "option, text, message",
    [
        ("--traffic", "branches: {nowhere: 0.5}", "input.yaml:1:12: the program has no branch 'nowhere'"),
        ("--traffic", "branches: {start: {ipv6: 0.5}}", "has no arm 'ipv6'"),
        ("--traffic", "branches: {start: {ipv4: 0.7, accept: 0.7}}", "add up to 1.4"),
        ("--traffic", "cache_miss: 8", "expected a probability"),
        ("--target", "extends: paper\noperations: {emit: CPU_MUL}", "'CPU_MUL' is not a constant"),
        ("--target", "extends: Paper\noperations: {emit: 2 +}", "but the price ends"),
        ("--target", "extends: input.yaml", "in a circle"),
        ("--target", "clock: 1GHz", "is missing"),
    ],
)
def test_faulty_files_are_named(tmp_path, option, text, message):
    assert message in refusal("cost", ROUTER, option, write(tmp_path, "input.yaml", text))
