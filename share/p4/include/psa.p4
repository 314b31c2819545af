// The Portable Switch Architecture.
#ifndef __PSA_P4__
#define __PSA_P4__
#include <core.p4>

enum PSA_HashAlgorithm_t { IDENTITY, CRC32, CRC32_CUSTOM, CRC16, CRC16_CUSTOM, ONES_COMPLEMENT16, TARGET_DEFAULT }
#define _ARCH(name) PSA_##name
#define _arch(name) psa_##name
#include "portable.p4"
_QUANTITY(CloneSessionId, 16, 16)
_QUANTITY(EgressInstance, 16, 16)

const CloneSessionId_t PSA_CLONE_SESSION_TO_CPU = (CloneSessionId_t) 0;
const PortId_t PSA_PORT_CPU = (PortId_t) 0xffff_fffd;
const PortId_t PSA_PORT_RECIRCULATE = (PortId_t) 0xffff_fffa;
enum PSA_PacketPath_t { NORMAL, NORMAL_UNICAST, NORMAL_MULTICAST, CLONE_I2E, CLONE_E2E, RESUBMIT, RECIRCULATE }

extern void assume(in bool check);
extern void assert(in bool check);

// Ingress.
struct psa_ingress_parser_input_metadata_t { PortId_t ingress_port; PSA_PacketPath_t packet_path; }
struct psa_ingress_input_metadata_t {
    PortId_t ingress_port; PSA_PacketPath_t packet_path; Timestamp_t ingress_timestamp; ParserError_t parser_error;
}
struct psa_ingress_output_metadata_t {
    ClassOfService_t class_of_service; bool clone; CloneSessionId_t clone_session_id;
    bool drop; bool resubmit; MulticastGroup_t multicast_group; PortId_t egress_port;
}
#define _VERDICT psa_ingress_output_metadata_t
action ingress_drop(inout _VERDICT meta) { meta.drop = true; }
action multicast(inout _VERDICT meta, in MulticastGroup_t multicast_group) {
    meta.multicast_group = multicast_group;
    meta.drop = false;
}
action send_to_port(inout _VERDICT meta, in PortId_t egress_port) {
    meta.egress_port = egress_port;
    meta.multicast_group = (MulticastGroup_t) 0;
    meta.drop = false;
}
extern bool psa_normal(in _VERDICT istd);
extern bool psa_resubmit(in _VERDICT istd);
extern bool psa_clone_i2e(in _VERDICT istd);

parser IngressParser<H, M, Resubmitted, Recirculated>(
    packet_in buffer, out H parsed_hdr, inout M user_meta, in psa_ingress_parser_input_metadata_t istd,
    in Resubmitted resubmit_meta, in Recirculated recirculate_meta);
control Ingress<H, M>(inout H hdr, inout M user_meta, in psa_ingress_input_metadata_t istd, inout _VERDICT ostd);
control IngressDeparser<H, M, Cloned, Resubmitted, Normal>(
    packet_out buffer, out Cloned clone_i2e_meta, out Resubmitted resubmit_meta, out Normal normal_meta,
    inout H hdr, in M meta, in _VERDICT istd);
package IngressPipeline<H, M, Normal, Cloned, Resubmitted, Recirculated>(
    IngressParser<H, M, Resubmitted, Recirculated> ip, Ingress<H, M> ig,
    IngressDeparser<H, M, Cloned, Resubmitted, Normal> id);
#undef _VERDICT

// Egress.
struct psa_egress_parser_input_metadata_t { PortId_t egress_port; PSA_PacketPath_t packet_path; }
struct psa_egress_input_metadata_t {
    ClassOfService_t class_of_service; PortId_t egress_port; PSA_PacketPath_t packet_path;
    EgressInstance_t instance; Timestamp_t egress_timestamp; ParserError_t parser_error;
}
struct psa_egress_output_metadata_t { bool clone; CloneSessionId_t clone_session_id; bool drop; }
struct psa_egress_deparser_input_metadata_t { PortId_t egress_port; }
#define _VERDICT psa_egress_output_metadata_t
action egress_drop(inout _VERDICT meta) { meta.drop = true; }
extern bool psa_clone_e2e(in _VERDICT istd);
extern bool psa_recirculate(in _VERDICT istd, in psa_egress_deparser_input_metadata_t edstd);

parser EgressParser<H, M, Normal, FromIngress, Cloned>(
    packet_in buffer, out H parsed_hdr, inout M user_meta, in psa_egress_parser_input_metadata_t istd,
    in Normal normal_meta, in FromIngress clone_i2e_meta, in Cloned clone_e2e_meta);
control Egress<H, M>(inout H hdr, inout M user_meta, in psa_egress_input_metadata_t istd, inout _VERDICT ostd);
control EgressDeparser<H, M, Cloned, Recirculated>(
    packet_out buffer, out Cloned clone_e2e_meta, out Recirculated recirculate_meta, inout H hdr, in M meta,
    in _VERDICT istd, in psa_egress_deparser_input_metadata_t edstd);
package EgressPipeline<H, M, Normal, FromIngress, Cloned, Recirculated>(
    EgressParser<H, M, Normal, FromIngress, Cloned> ep, Egress<H, M> eg,
    EgressDeparser<H, M, Cloned, Recirculated> ed);
#undef _VERDICT

// The switch.
extern BufferingQueueingEngine { BufferingQueueingEngine(); }
extern PacketReplicationEngine { PacketReplicationEngine(); }
package PSA_Switch<IH, IM, EH, EM, Normal, IngressClone, EgressClone, Resubmitted, Recirculated>(
    IngressPipeline<IH, IM, Normal, IngressClone, Resubmitted, Recirculated> ingress, PacketReplicationEngine pre,
    EgressPipeline<EH, EM, Normal, IngressClone, EgressClone, Recirculated> egress, BufferingQueueingEngine bqe);

#endif
