#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "p4/syntax/tree.hpp"
#include "p4/value.hpp"

namespace interlock::p4 {

// A program that has been parsed and checked. One thread at a time may use it.
struct Program {
  // `text` has been preprocessed. Throws an `input` error, with file, line and caret, at the first fault.
  Program(std::string text, std::string file);
  explicit Program(const Input& input) : Program(preprocess(input), input.file.string()) {}
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  // The value of error.NAME. Throws an `input` error if it is not declared.
  Integer error_named(std::string_view name) const;

  std::string file;
  Source source;
  Tree tree;
  mutable Types types;  // Instantiating generic code adds to them.
  std::deque<Value> constants;
  std::vector<std::string> strings{""};
  std::vector<std::string_view> errors;
  const Decl* main = nullptr;
};

}  // namespace interlock::p4
