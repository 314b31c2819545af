// A first draft of filter.p4. It looks the protocol and each address up in a table of its own.
#include "headers.p4"

control Pass(inout Headers hdr, inout Metadata meta, inout standard_metadata_t standard) {
    counter(256, CounterType.packets_and_bytes) protocols;
    action drop() { mark_to_drop(standard); }
    table denied_protocols { key = { hdr.ipv4.protocol: ternary; } actions = { drop; } size = 256; }
    table denied_sources { key = { hdr.ipv4.source: ternary; } actions = { drop; } size = 256; }
    table denied_destinations { key = { hdr.ipv4.destination: ternary; } actions = { drop; } size = 256; }
    apply {
        standard.egress_spec = standard.ingress_port ^ 1;
        if (hdr.ipv4.isValid()) {
            protocols.count((bit<32>) hdr.ipv4.protocol);
            denied_protocols.apply();
            denied_sources.apply();
            denied_destinations.apply();
        }
    }
}

V1Switch(Parse(), NoChecksum(), Pass(), NoEgress(), NoChecksum(), Deparse()) main;
