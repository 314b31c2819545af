"""Runs the P4 commands, and makes their inputs."""

import json
import os
import struct
import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "p4"


def p4(*arguments, status=0):
    """The JSON result of a P4 command, whose exit status is checked unless that is None."""
    run = subprocess.run(
        [os.environ["INTERLOCK"], "--json", "p4", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert run.returncode in ((0, 1, 2) if status is None else (status,)), (
        arguments,
        run.stdout[:500],
        run.stderr,
    )
    return json.loads(run.stdout)


def refusal(*arguments):
    return p4(*arguments, status=2)["error"]["message"]


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def write_pcap(path, frames):
    path.write_bytes(
        struct.pack("<IHH8xII", 0xA1B2C3D4, 2, 4, 65535, 1)
        + b"".join(struct.pack("<8xII", len(frame), len(frame)) + frame for frame in frames)
    )
    return path


def v1model(
    folder,
    ingress="apply {}",
    states="state start { packet.extract(hdr.h); transition accept; }",
    top="",
    egress="apply {}",
    name="program.p4",
):
    """Saves a program around the given parts. Its headers are `h` and the stack `tags`."""
    signature = "(inout Headers hdr, inout Meta meta, inout standard_metadata_t standard)"
    return write(
        folder,
        name,
        f"""#include <v1model.p4>
        header H {{ bit<8> a; bit<8> b; bit<16> c; }} header Tag {{ bit<8> more; }}
        struct Headers {{ H h; Tag[3] tags; }} struct Meta {{ @field_list(1) bit<8> kept; bit<8> lost; }}
        {top}
        parser P(packet_in packet, out Headers hdr, inout Meta meta, inout standard_metadata_t standard) {{
            {states} }}
        control I{signature} {{ {ingress} }}
        control E{signature} {{ {egress} }}
        control N(inout Headers hdr, inout Meta meta) {{ apply {{}} }}
        control D(packet_out packet, in Headers hdr) {{ apply {{ packet.emit(hdr); }} }}
        V1Switch(P(), N(), I(), E(), N(), D()) main;
        """,
    )
