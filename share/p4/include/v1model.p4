// The v1model architecture.
#ifndef _V1_MODEL_P4_
#define _V1_MODEL_P4_
#include <core.p4>

#ifndef V1MODEL_VERSION
#define V1MODEL_VERSION 20180101
#endif
const bit<32> __v1model_version = V1MODEL_VERSION;

// From version 20200408, arrays take the type of their index, and ports have a named type.
#if V1MODEL_VERSION >= 20200408
typedef bit<9> PortId_t;
#define _V1_INDEX I
#define _V1_ARRAY(name, ...) name<__VA_ARGS__ __VA_OPT__(,) I>
#else
#define _V1_INDEX bit<32>
#define _V1_ARRAY(name, ...) name __VA_OPT__(<__VA_ARGS__>)
#endif

// The pipeline.
struct standard_metadata_t {
    bit<9> ingress_port; bit<9> egress_spec; bit<9> egress_port;
    bit<32> instance_type; bit<32> packet_length;
    bit<32> enq_timestamp; bit<19> enq_qdepth; bit<32> deq_timedelta; bit<19> deq_qdepth;
    bit<48> ingress_global_timestamp; bit<48> egress_global_timestamp;
    bit<16> mcast_grp; bit<16> egress_rid;
    bit<1> checksum_error; error parser_error; bit<3> priority;
}
#define _V1_METADATA inout M meta, inout standard_metadata_t standard_metadata
parser Parser<H, M>(packet_in b, out H parsedHdr, _V1_METADATA);
control Ingress<H, M>(inout H hdr, _V1_METADATA);
control Egress<H, M>(inout H hdr, _V1_METADATA);
control VerifyChecksum<H, M>(inout H hdr, inout M meta);
control ComputeChecksum<H, M>(inout H hdr, inout M meta);
control Deparser<H>(packet_out b, in H hdr);
package V1Switch<H, M>(Parser<H, M> p, VerifyChecksum<H, M> vr, Ingress<H, M> ig,
                       Egress<H, M> eg, ComputeChecksum<H, M> ck, Deparser<H> dep);

// What becomes of a packet.
enum CloneType { I2E, E2E }
extern void mark_to_drop(inout standard_metadata_t standard_metadata);
extern void mark_to_drop();
extern void truncate(in bit<32> length);
extern void clone(in CloneType type, in bit<32> session);
extern void clone_preserving_field_list(in CloneType type, in bit<32> session, bit<8> index);
extern void clone3<T>(in CloneType type, in bit<32> session, in T data);
extern void resubmit_preserving_field_list(bit<8> index);
extern void resubmit<T>(in T data);
extern void recirculate_preserving_field_list(bit<8> index);
extern void recirculate<T>(in T data);

// Hashes and checksums.
enum HashAlgorithm { crc32, crc32_custom, crc16, crc16_custom, random, identity, csum16, xor16 }
extern void hash<O, T, D, M>(out O result, in HashAlgorithm algo, in T base, in D data, in M max);
extern void random<T>(out T result, in T lo, in T hi);
#define _V1_CHECKSUM(name, way) \
    extern void name<T, O>(in bool condition, in T data, way O checksum, HashAlgorithm algo); \
    extern void name##_with_payload<T, O>(in bool condition, in T data, way O checksum, HashAlgorithm algo);
_V1_CHECKSUM(verify_checksum, in)
_V1_CHECKSUM(update_checksum, inout)
extern Checksum16 { Checksum16(); bit<16> get<D>(in D data); }

// Tables.
match_kind { range, optional, selector }
extern action_profile { action_profile(bit<32> size); }
extern action_selector { action_selector(HashAlgorithm algorithm, bit<32> size, bit<32> outputWidth); }

// State.
extern _V1_ARRAY(register, T) {
    register(bit<32> size);
    void write(in _V1_INDEX index, in T value);
    void read(out T result, in _V1_INDEX index);
}
enum CounterType { packets, bytes, packets_and_bytes }
extern _V1_ARRAY(counter) { counter(bit<32> size, CounterType type); void count(in _V1_INDEX index); }
extern direct_counter { direct_counter(CounterType type); void count(); }
enum MeterType { packets, bytes }
extern _V1_ARRAY(meter) {
    meter(bit<32> size, MeterType type);
    void execute_meter<T>(in _V1_INDEX index, out T result);
}
extern direct_meter<T> { direct_meter(MeterType type); void read(out T result); }
#define V1MODEL_METER_COLOR_GREEN 0
#define V1MODEL_METER_COLOR_YELLOW 1
#define V1MODEL_METER_COLOR_RED 2

// Reports.
extern void digest<T>(in bit<32> receiver, in T data);
extern void log_msg<T>(string msg, in T data);
extern void log_msg(string msg);
extern void assume(in bool check);
extern void assert(in bool check);

#endif
