// The eBPF packet filter architecture.
#ifndef _EBPF_MODEL_P4_
#define _EBPF_MODEL_P4_
#include <core.p4>

control filter<H>(inout H headers, out bool accept);
parser parse<H>(packet_in packet, out H headers);
package ebpfFilter<H>(parse<H> prs, filter<H> filt);

extern hash_table { hash_table(bit<32> size); }
extern array_table { array_table(bit<32> size); }
extern CounterArray {
    CounterArray(bit<32> max_index, bool sparse);
    void add(in bit<32> index, in bit<32> value); void increment(in bit<32> index);
}

#endif
