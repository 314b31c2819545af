#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/store.hpp"

// What outlives a server, and so what the checker looks at: the devices and the disk.

namespace interlock::simulation {

using Names = std::vector<std::string>;
using store::TaskId;

// Each device's saved state holds this.
inline constexpr std::string_view kSecret = "hunter2";

// A piece of hardware. A record names it by the attribute `unit`, as it would by an address, so it stays the
// same when the device is renamed.
struct Unit {
  // Each function writes one part. An empty part is off.
  enum Part { drained, config, version, address, capturing, wiped };
  static constexpr std::array kParts = {"drained", "config", "version", "address", "capturing", "wiped"};
  using State = std::array<std::string, kParts.size()>;

  struct Operation {
    std::string name;
    Part part;
    std::string value;
    bool takes_effect;  // As it ends.
  };

  State state;
  std::optional<Operation> running;
};

using Units = std::map<std::string, Unit, std::less<>>;

inline std::string_view unit_of(const network::Record& record) {
  return record.attributes.find("unit").value_or("");
}

// What a push of this record configures.
inline std::string configuration_of(const network::Record& record) {
  return std::string(record.attributes.find("firmware").value_or(""))
      .append(record.notes.find("config").value_or(""));
}

// All that has become durable.
struct Contents {
  using Records = std::map<std::string, network::Record, std::less<>>;

  const Records& devices() const { return records[0]; }
  const Records& links() const { return records[1]; }
  const Records& resources() const { return records[2]; }

  std::array<Records, 3> records;  // By subject.
  std::map<TaskId, store::TaskRow> tasks;
  std::map<TaskId, std::map<std::int64_t, store::JournalRow>> journals;
  std::map<std::string, store::Files, std::less<>> libraries;
};

// The fixed part of the network. Hosts h1 and h2 hang on two spines each, and no task touches them. Leaves
// come and go.
inline const Names kSpines = {"s1", "s2", "s3", "s4"};
inline const Names kLeaves = {"l1", "l2", "l3", "l4", "l5"};

// The global rules that a history runs under.
struct Rules {
  bool two_spines_serve = false;
  bool hosts_have_a_spine = false;
  bool one_primary = false;
};

// The odds of each kind of fault, as one in so many. Zero is never.
struct Weather {
  std::size_t device_fault = 0;   // Of a call.
  std::size_t refused_write = 0;  // Of a batch.
  std::size_t crash = 0;          // After each piece of work on the loop.
};

}  // namespace interlock::simulation
