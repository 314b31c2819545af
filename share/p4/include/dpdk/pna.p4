// PNA for the DPDK software pipeline.
#ifndef _DPDK
#define _DPDK
#include "../pna.p4"

enum ipsec_status { IPSEC_SUCCESS, IPSEC_ERROR }
extern ipsec_accelerator {
    ipsec_accelerator();
    bool from_ipsec(out ipsec_status status);
    void enable(); void disable();
    void set_ip_header_offset<T>(in T offset); void set_sa_index<T>(in T sa_index);
}

#endif
