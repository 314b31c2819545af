// Ethernet and IPv4, with the parser and the deparser that the examples share.
#include <v1model.p4>

header Ethernet { bit<48> destination; bit<48> source; bit<16> type; }
header Ipv4 {
    bit<4> version; bit<4> words; bit<8> service; bit<16> length;
    bit<16> id; bit<16> fragment; bit<8> ttl; bit<8> protocol; bit<16> checksum;
    bit<32> source; bit<32> destination;
}
struct Headers { Ethernet ethernet; Ipv4 ipv4; }
struct Metadata {}

parser Parse(packet_in packet, out Headers hdr, inout Metadata meta, inout standard_metadata_t standard) {
    state start {
        packet.extract(hdr.ethernet);
        transition select(hdr.ethernet.type) {
            0x0800: ipv4;
            default: accept;
        }
    }
    state ipv4 {
        packet.extract(hdr.ipv4);
        transition accept;
    }
}

control Deparse(packet_out packet, in Headers hdr) { apply { packet.emit(hdr); } }
control NoChecksum(inout Headers hdr, inout Metadata meta) { apply {} }
control NoEgress(inout Headers hdr, inout Metadata meta, inout standard_metadata_t standard) { apply {} }
