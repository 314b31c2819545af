#pragma once

#include <string>

#include "interlock/error.hpp"

namespace interlock::testing {

// The message of the Error that `work` throws, or "no error".
template <typename Work>
std::string error_of(Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace interlock::testing
