// SFp, as far as a type-checked model.
#include "interlock/error.hpp"
#include "sfp/model.hpp"
#include "sfp/parser.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace interlock::sfp;
  const std::string_view text(data, size);
  if (text.find("include") != std::string_view::npos) return -1;  // It would read this machine's files.
  try {
    Program program;
    parse_text(program, "fuzz.sfp", text);
    const Model model(program);
  } catch (const interlock::Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
