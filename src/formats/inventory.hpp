#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json_text.hpp"
#include "formats/secrets.hpp"

namespace interlock::formats {

inline constexpr std::size_t kMaxDevices = 2'000'000;
inline constexpr std::size_t kMaxLinks = 5'000'000;
// Of resolved values, and of a file.
inline constexpr std::size_t kMaxInventoryBytes = std::size_t{400} << 20;
inline constexpr std::size_t kMaxNameBytes = 200;
inline constexpr std::size_t kMaxGroupDepth = 100;

struct Device {
  std::string name;  // As the source has it, so perhaps empty or repeated.
  std::string id;    // The source's own identity for it. Empty where that is the name.
  Attributes attributes;
  Attributes unresolved;  // For each attribute whose text stands for a value that is not known, the reason.
};

struct Link {
  // Names its device by id where the source has ids.
  struct End {
    std::string device;
    std::string id;
    std::string port;
  };

  End a, z;
  Attributes attributes;
  Attributes unresolved;  // As a device's. If it is empty, Inventory::add() looks for placeholders.
};

// Something that the user should know: what it concerns, and why.
struct Notice {
  std::string what;
  std::string why;
};

// What a source says, with its inheritance worked out and its passwords taken out.
struct Inventory {
  // Each throws an `input` error past the limits above. `where` names the place in the source.
  void add(Device device, std::string_view where);
  void add(Link link, std::string_view where);

  std::string format;
  std::vector<Device> devices;
  std::vector<Link> links;
  Secrets secrets;
  std::vector<Notice> skipped;
  std::vector<Notice> warnings;
  std::size_t bytes = 0;
  bool renumbers = false;  // Its ids may change when it is saved again, as a graph's do.
  bool trusted = false;    // It may name this machine's files, variables and secrets.
};

// Throws an `input` error if a `total` of resolved values is past kMaxInventoryBytes.
void check_bytes(std::size_t total, std::string_view where);

// The reason to leave unresolved each attribute that holds {{ }} or Ansible Vault text, or else `marker`.
Attributes placeholders_in(const Attributes& attributes, std::string_view marker = {},
                           std::string_view reason = {});

inline constexpr std::string_view kVaultReason = "it is encrypted with Ansible Vault";

}  // namespace interlock::formats
