#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "interlock/error.hpp"

namespace interlock {

template <typename... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(kind, fmt::format(format, std::forward<Args>(args)...));
}

// Throws an error of kind `input`.
template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Error::Kind::input, fmt::format(format, std::forward<Args>(args)...));
}

// Throws an error of kind `input` that reads "file:line:column: message". The line of `text` that holds the
// byte at `offset` follows, with a caret under it, so `text` must hold no secrets.
[[noreturn]] void reject_at(std::string_view file, std::string_view text, std::size_t offset,
                            std::string_view message);

// Throws an error of kind `unavailable` that reads "doing: " and then errno's meaning.
[[noreturn]] void fail_system(std::string_view doing);

// The spelling of a kind in the HTTP API, and back. An unknown name is `failed`.
std::string_view name_of(Error::Kind kind);
Error::Kind error_kind_named(std::string_view name);

}  // namespace interlock
