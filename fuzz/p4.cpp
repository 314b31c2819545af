// All of the P4 front end that follows the preprocessor.
#include "interlock/error.hpp"
#include "p4/cost/builder.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace interlock;
  try {
    const p4::Program program(std::string(data, size), "fuzz.p4");
    const p4::Design design(program);
    build_graph(design,
                {.packet_bytes = 128,
                 .passes = 2,
                 .replicas = 2,
                 .clones = 1,
                 .parser_steps = 32,
                 .loop_iterations = 8,
                 .table_entries = 16},
                nullptr);
  } catch (const Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
