#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/read.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace interlock::formats {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// Writes files into a folder of its own, and reads them as inventories.
class Sources : public ::testing::Test {
 protected:
  void write(const std::string& name, std::string_view text) const {
    create_directories((folder_ / name).parent_path());
    std::ofstream(folder_ / name) << text;
  }

  // Keeps the result for the methods below.
  const Inventory& read(const std::string& name = "") {
    return inventory = read_inventory(folder_ / name, {}, {}, Trust::own_file);
  }
  const Inventory& read(const std::string& name, std::string_view text) {
    return write(name, text), read(name);
  }

  // Without the folder's path.
  std::string refusal(const std::string& name, std::string_view text) {
    std::string message = testing::error_of([&] { read(name, text); });
    return message.starts_with(folder_.string()) ? message.substr(folder_.string().size() + 1) : message;
  }

  const Device& device(std::string_view name) const {
    return inventory.devices.at(std::ranges::find(inventory.devices, name, &Device::name) -
                                inventory.devices.begin());
  }

  // With each stored password in the place of its reference, in angle brackets.
  Json values(std::string_view name) const {
    std::string text = device(name).attributes.text();
    for (const auto& [value, key] : inventory.secrets.key_by_value) {
      const std::string reference = "secret:store:" + key;
      for (std::size_t at = 0; (at = text.find(reference)) != std::string::npos;) {
        text.replace(at, reference.size(), "<" + value + ">");
      }
    }
    return Json::parse(text);
  }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    found.reserve(inventory.devices.size());
    for (const Device& each : inventory.devices) found.push_back(each.name);
    return found;
  }

  Inventory inventory;

 private:
  testing::ScratchFolder scratch_;
  Path folder_ = scratch_ / "source";
};

}  // namespace interlock::formats
