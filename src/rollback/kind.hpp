#pragma once

#include <optional>
#include <string_view>

namespace interlock::rollback {

// What a step does to a device, as far as undoing it is concerned.
enum class Kind {
  edit,     // Changes only the store.
  observe,  // Reads the device and records what it finds in the store.
  test,     // Reads the device.
  push,     // Makes the device agree with the store. Undone by putting back what was saved.
  drain,
  undrain,
  prepare,  // Sets up something temporary, such as a test address.
  unprepare,
  undo_with,  // Undone by running another function.
  irreversible,
};

constexpr bool writes_device(Kind kind) { return kind >= Kind::push; }

std::string_view name_of(Kind kind);
std::optional<Kind> kind_named(std::string_view name);

}  // namespace interlock::rollback
