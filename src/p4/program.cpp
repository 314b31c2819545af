#include "p4/program.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "p4/check/checker.hpp"
#include "p4/syntax/parser.hpp"

namespace interlock::p4 {

Program::Program(std::string text, std::string file) : file(file), source(std::move(text), std::move(file)) {
  Parser(source, tree).parse();
  Checker(*this).check();
}

Integer Program::error_named(std::string_view name) const {
  const auto found = std::ranges::find(errors, name);
  if (found == errors.end()) reject("{}: error.{} is not declared: include <core.p4>", file, name);
  return found - errors.begin();
}

}  // namespace interlock::p4
