// The Portable NIC Architecture.
#ifndef __PNA_P4__
#define __PNA_P4__
#include <core.p4>

enum PNA_HashAlgorithm_t {
    IDENTITY, CRC32, CRC32_CUSTOM, CRC16, CRC16_CUSTOM, ONES_COMPLEMENT16, TOEPLITZ, TARGET_DEFAULT
}
#define _ARCH(name) PNA_##name
#define _arch(name) pna_##name
#include "portable.p4"
_QUANTITY(InterfaceId, 32, 32)
_QUANTITY(MirrorSessionId, 16, 16)
_QUANTITY(MirrorSlotId, 8, 8)
_QUANTITY(MulticastInstance, 16, 16)
_QUANTITY(FlowId, 32, 32)
_QUANTITY(ExpireTimeProfileId, 8, 8)
_QUANTITY(PassNumber, 3, 8)
_QUANTITY(SecurityAssocId, 32, 32)

const MirrorSessionId_t PNA_MIRROR_SESSION_TO_CPU = (MirrorSessionId_t) 0;
const InterfaceId_t PNA_PORT_CPU = (InterfaceId_t) 0xffff_fffd;
enum PNA_Direction_t { NET_TO_HOST, HOST_TO_NET }
enum PNA_PacketPath_t {
    FROM_NET_PORT, FROM_NET_LOOPEDBACK, FROM_NET_RECIRCULATED, FROM_HOST, FROM_HOST_LOOPEDBACK, FROM_HOST_RECIRCULATED
}

// What becomes of a packet.
extern void send_to_port(PortId_t dest_port);
extern void drop_packet();
extern void recirculate();
extern void mirror_packet(MirrorSlotId_t mirror_slot_id, MirrorSessionId_t mirror_session_id);
extern T SelectByDirection<T>(in PNA_Direction_t direction, in T n2h_value, in T h2n_value);

// Tables that the data plane fills.
extern FlowId_t allocate_flow_id();
extern bool add_entry<T>(string action_name, in T action_params, in ExpireTimeProfileId_t expire_time_profile_id);
extern void restart_expire_timer();
extern void set_entry_expire_time(in ExpireTimeProfileId_t expire_time_profile_id);

// The pipeline.
#define _ARRIVAL PNA_Direction_t direction; PassNumber_t pass; bool loopedback;
struct pna_main_parser_input_metadata_t { _ARRIVAL PortId_t input_port; }
parser MainParserT<H, M>(
    packet_in pkt, out H main_hdr, inout M main_user_meta, in pna_main_parser_input_metadata_t istd);

struct pna_pre_input_metadata_t { PortId_t input_port; ParserError_t parser_error; _ARRIVAL }
struct pna_pre_output_metadata_t { bool decrypt; SecurityAssocId_t said; bit<16> decrypt_start_offset; }
control PreControlT<H, M>(
    in H pre_hdr, inout M pre_user_meta, in pna_pre_input_metadata_t istd, inout pna_pre_output_metadata_t ostd);

struct pna_main_input_metadata_t {
    _ARRIVAL Timestamp_t timestamp; ParserError_t parser_error; ClassOfService_t class_of_service; PortId_t input_port;
}
struct pna_main_output_metadata_t { ClassOfService_t class_of_service; }
control MainControlT<H, M>(
    inout H main_hdr, inout M main_user_meta, in pna_main_input_metadata_t istd, inout pna_main_output_metadata_t ostd);
control MainDeparserT<H, M>(packet_out pkt, in H main_hdr, in M main_user_meta, in pna_main_output_metadata_t ostd);
#undef _ARRIVAL

package PNA_NIC<PH, PM, H, M>(MainParserT<H, M> main_parser, PreControlT<PH, PM> pre_control,
                              MainControlT<H, M> main_control, MainDeparserT<H, M> main_deparser);

#endif
