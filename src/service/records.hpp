#pragma once

#include "service/state.hpp"

// How a State lies in the engine's records. A device's tree is its note `config`. Any other unit of the data
// is the note `data` of the resource named by its path, which for a service has the note `instance` too. The
// note `beneath` holds what claims cover there. Packages and queued actions are resources with a prefix.

namespace interlock::service {

inline constexpr std::string_view kPackagePrefix = "package ";
inline constexpr std::string_view kQueuePrefix = "action ";

using Resources = std::map<std::string, network::Record, std::less<>>;

// Patches to the notes of what a stage changes, and so must lock.
struct Writes {
  std::map<std::string, network::Attributes> resources;
  std::map<std::string, network::Attributes> devices;  // One with `config` needs a push.

  bool empty() const { return resources.empty() && devices.empty(); }
};

Writes writes_between(const State& from, const State& to);

// Parses only those that differ from the packages in `known`.
Catalog::Packages stored_packages(const Resources& resources, const Catalog::Packages& known);

// Throws an `input` error if the catalog lacks a node that is stored, or, with `check_values`, refuses a
// value.
State load_state(std::shared_ptr<const Catalog> catalog, const Resources& resources,
                 const std::vector<std::pair<std::string, const network::Record*>>& devices,
                 bool check_values);

// Follows a change to a device's record. Null if it is gone.
void load_device(State& state, const std::string& name, const network::Record* record);

// Puts a device's tree back to what it was before the edits that scripts have not pushed.
void take_back_unpushed(tree::Node& data, const std::string& name, const network::Record& record);

// Changes whenever load_device() would find something new.
std::size_t device_stamp(const network::Record& record);

}  // namespace interlock::service
