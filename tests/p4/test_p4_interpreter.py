import json
import zlib

from p4_tools import EXAMPLES, p4, refusal, v1model, write, write_pcap


def outputs(folder, commands, **parts):
    """What leaves for each packet, as "PORT DATA"."""
    result = p4("test", v1model(folder, **parts), write(folder, "test.stf", commands), status=None)
    return [[f"{out['port']} {out['data']}" for out in packet["outputs"]] for packet in result["packets"]]


def test_the_example_passes_and_a_wrong_byte_fails(tmp_path):
    assert p4("test", EXAMPLES / "router.p4", EXAMPLES / "router.stf")["passed"]
    wrong = write(tmp_path, "wrong.stf", (EXAMPLES / "router.stf").read_text().replace("3f11", "4011"))
    first, second = p4("test", EXAMPLES / "router.p4", wrong, status=1)["packets"]
    assert "byte 22 differs" in first["failures"][0] and second["passed"]


def test_missing_and_unexpected_packets_fail(tmp_path):
    result = p4(
        "test", v1model(tmp_path), write(tmp_path, "test.stf", "packet 0 01020304\nexpect 1 01\n"), status=1
    )
    unexpected, missing = result["packets"][0]["failures"]
    assert "not expected" in unexpected and "none came" in missing


def test_priorities_masks_and_ranges(tmp_path):
    ingress = """action to(bit<9> port) { standard.egress_spec = port; }
        table t { key = { hdr.h.a: ternary; hdr.h.c: range; } actions = { to; } } apply { t.apply(); }"""
    commands = """add t 1 a:0x1* c:0..9 to(port:1)\nadd t 2 a:0x01&&&0x0f c:5..9 to(port:2)
        setdefault t to(port:3)
        packet 0 11000004\npacket 0 11000005\npacket 0 1100000a"""
    assert outputs(tmp_path, commands, ingress=ingress) == [["1 11000004"], ["2 11000005"], ["3 1100000a"]]
    program = v1model(tmp_path, ingress)
    assert "test.stf:2: 0x100 does not fit in bit<8>" in refusal(
        "test", program, write(tmp_path, "test.stf", "\nadd t 1 a:0x100 to(port:1)")
    )


def test_registers_counters_and_hashes(tmp_path):
    ingress = """register<bit<8>>(4) seen; counter(4, CounterType.packets) calls;
        apply { seen.read(hdr.h.b, 2); seen.write(2, hdr.h.b + 1); calls.count(3);
                hash(hdr.h.c, HashAlgorithm.crc32, 16w7, {hdr.h.a}, 16w1000); }"""
    hashed = f"{7 + zlib.crc32(b'a') % 1000:04x}"
    assert outputs(tmp_path, "packet 0 61000000\n" * 2, ingress=ingress) == [
        [f"0 6100{hashed}"],
        [f"0 6101{hashed}"],
    ]
    counters = p4("test", tmp_path / "program.p4", tmp_path / "test.stf", status=1)["counters"]
    assert counters == {"I.calls": {"3": {"packets": 2, "bytes": 8}}}


def test_a_clone_is_the_packet_as_it_came_with_the_listed_fields(tmp_path):
    ingress = """apply { meta.kept = 5; meta.lost = 6; hdr.h.c = 9; standard.mcast_grp = 1;
                         clone_preserving_field_list(CloneType.I2E, 4, 1); }"""
    egress = "apply { hdr.h.a = meta.kept + (bit<8>) standard.egress_rid; hdr.h.b = meta.lost; }"
    commands = """mirroring_add 4 7
        mc_mgrp_create 1
        mc_node_create 1 2 3
        mc_node_associate 1 0
        packet 0 00000000ff"""
    assert outputs(tmp_path, commands, ingress=ingress, egress=egress) == [
        ["7 05000000ff", "2 06060009ff", "3 06060009ff"]
    ]


def test_entries_in_the_tutorials_json(tmp_path):
    entry = {
        "table": "Route.routes",
        "match": {"hdr.ipv4.destination": ["10.0.0.0", 8]},
        "action_name": "Route.forward",
        "action_params": {"port": 1, "next_hop": "08:00:00:00:01:11"},
    }
    capture = write_pcap(
        tmp_path / "one.pcap", [bytes(12) + bytes.fromhex("0800 45000000000000004011 0000 00000000 0a000001")]
    )
    entries = write(tmp_path, "entries.json", json.dumps({"table_entries": [entry]}))
    done = p4("cost", EXAMPLES / "router.p4", "--traffic", capture, "--entries", entries)["capture"][
        "operations"
    ]
    assert done["emit"] == 2 and "mark_to_drop" not in done
