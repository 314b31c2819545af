// PSA for the DPDK software pipeline.
#define _DPDK
#include "../psa.p4"
