// What PSA and PNA have in common. _ARCH and _arch put the architecture's prefix before a name.

// A quantity, as the data plane holds it and as a header for the control plane carries it.
#define _QUANTITY(name, width, width_in_header) \
    typedef bit<width> name##Uint_t; \
    type name##Uint_t name##_t; \
    typedef bit<width_in_header> name##InHeaderUint_t; \
    type name##InHeaderUint_t name##InHeader_t; \
    name##_t _arch(name##_header_to_int)(in name##InHeader_t x) { \
        return (name##_t) (bit<width>) (bit<width_in_header>) x; \
    } \
    name##InHeader_t _arch(name##_int_to_header)(in name##_t x) { \
        return (name##InHeader_t) (bit<width_in_header>) (bit<width>) x; \
    }
_QUANTITY(PortId, 32, 32)
_QUANTITY(MulticastGroup, 32, 32)
_QUANTITY(ClassOfService, 8, 8)
_QUANTITY(PacketLength, 16, 16)
_QUANTITY(Timestamp, 64, 64)
typedef error ParserError_t;

// Hashes and checksums.
extern Hash<O> {
    Hash(_ARCH(HashAlgorithm_t) algo);
    O get_hash<T, D>(in T base, in D data, in T max);
    O get_hash<D>(in D data);
}
extern Checksum<W> { Checksum(_ARCH(HashAlgorithm_t) hash); W get(); void update<T>(in T data); void clear(); }
extern InternetChecksum {
    InternetChecksum();
    bit<16> get(); void add<T>(in T data); void subtract<T>(in T data); void clear();
    bit<16> get_state(); void set_state(in bit<16> checksum_state);
}
extern Random<T> { Random(T min, T max); T read(); }

// Tables.
match_kind { range, selector, optional }
enum _ARCH(IdleTimeout_t) { NO_TIMEOUT, NOTIFY_CONTROL }
extern ActionProfile { ActionProfile(bit<32> size); }
extern ActionSelector { ActionSelector(_ARCH(HashAlgorithm_t) algo, bit<32> size, bit<32> outputWidth); }

// State. Some targets must be told the packet's length, so each method may be given it.
extern Register<T, S> {
    Register(bit<32> size, T initial_value);
    Register(bit<32> size);
    void write(in S index, in T value);
    T read(in S index);
}
#define _LENGTH @optional in bit<32> pkt_len
enum _ARCH(CounterType_t) { PACKETS, BYTES, PACKETS_AND_BYTES }
extern Counter<W, S> { Counter(bit<32> n_counters, _ARCH(CounterType_t) type); void count(in S index, _LENGTH); }
extern DirectCounter<W> { DirectCounter(_ARCH(CounterType_t) type); void count(_LENGTH); }
enum _ARCH(MeterType_t) { PACKETS, BYTES }
#define _COLOR _ARCH(MeterColor_t)
enum _COLOR { RED, GREEN, YELLOW }
extern Meter<S> {
    Meter(bit<32> n_meters, _ARCH(MeterType_t) type);
    _COLOR execute(in S index, @optional in _COLOR color);
#ifdef _DPDK
    _COLOR dpdk_execute(in S index, in bit<32> pkt_len);
    _COLOR dpdk_execute(in S index, in _COLOR color, in bit<32> pkt_len);
#endif
}
extern DirectMeter {
    DirectMeter(_ARCH(MeterType_t) type);
    _COLOR execute(@optional in _COLOR color, _LENGTH);
#ifdef _DPDK
    _COLOR dpdk_execute(in bit<32> pkt_len);
    _COLOR dpdk_execute(in _COLOR color, in bit<32> pkt_len);
#endif
}

// Reports.
extern Digest<T> { Digest(); void pack(in T data); }

#undef _COLOR
#undef _LENGTH
