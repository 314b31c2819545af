// As wire.p4, but counts IPv4 packets by protocol and drops those that the table `denied` lists.
#include "headers.p4"

control Pass(inout Headers hdr, inout Metadata meta, inout standard_metadata_t standard) {
    counter(256, CounterType.packets_and_bytes) protocols;
    action drop() { mark_to_drop(standard); }
    table denied {
        key = { hdr.ipv4.source: ternary; hdr.ipv4.protocol: ternary; }
        actions = { drop; }
        size = 256;
    }
    apply {
        standard.egress_spec = standard.ingress_port ^ 1;
        if (hdr.ipv4.isValid()) {
            protocols.count((bit<32>) hdr.ipv4.protocol);
            denied.apply();
        }
    }
}

V1Switch(Parse(), NoChecksum(), Pass(), NoEgress(), NoChecksum(), Deparse()) main;
