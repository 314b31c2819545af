#pragma once

#include <span>

#include "service/package/statement.hpp"
#include "xpath/expression.hpp"
#include "yang/schema.hpp"

namespace interlock::service {

// One YANG file of a package.
struct Module {
  // Throws an `input` error that names the file and line.
  Module(std::string file, std::string source);

  const std::string& name() const { return top.argument; }
  std::string where(const Statement& statement) const;

  // "prefix:name" or "name" as "module:name".
  std::string qualify(std::string_view identifier) const;

  std::string file;
  Statement top;
  xpath::Prefixes prefixes;  // The empty prefix is its own.
  std::string text;          // For libyang: the source in standard YANG, with each line in its place.
};

// The modules that Interlock supplies.
std::span<const Module> built_in_modules();

// Compiles the modules of `own`, which may import those of `others`. Throws an `input` error that names the
// file and line.
std::shared_ptr<const yang::Schema> compile_modules(std::span<const Module* const> own,
                                                    std::span<const Module* const> others);

}  // namespace interlock::service
