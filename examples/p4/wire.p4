// For a switch in line on a router's ports: passes each packet between a wire and the router.
#include "headers.p4"

control Pass(inout Headers hdr, inout Metadata meta, inout standard_metadata_t standard) {
    apply { standard.egress_spec = standard.ingress_port ^ 1; }
}

V1Switch(Parse(), NoChecksum(), Pass(), NoEgress(), NoChecksum(), Deparse()) main;
