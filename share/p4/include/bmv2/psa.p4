// PSA for the bmv2 software switch, which adds nothing to it.
#include "../psa.p4"
