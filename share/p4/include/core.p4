// The P4-16 core library.
#ifndef _CORE_P4_
#define _CORE_P4_

match_kind { exact, ternary, lpm }

// A program may see an error as its position here, so the order is the specification's.
error { NoError, PacketTooShort, NoMatch, StackOutOfBounds, HeaderTooShort, ParserTimeout, ParserInvalidArgument }

action NoAction() {}

extern bool static_assert(bool check);
extern bool static_assert(bool check, string message);

// For parsers.
extern void verify(in bool check, in error toSignal);
extern packet_in {
    bit<32> length();
    T lookahead<T>();
    void advance(in bit<32> sizeInBits);
    void extract<T>(out T hdr);
    void extract<T>(out T variableSizeHeader, in bit<32> variableFieldSizeInBits);
}

// For deparsers.
extern packet_out { void emit<T>(in T hdr); }

#endif
