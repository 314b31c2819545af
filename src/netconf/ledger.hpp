#pragma once

#include <optional>

#include "netconf/visit.hpp"

namespace interlock::netconf {

// The parts of a tree that something changed, as they were and as it left them.
struct Effect {
  yang::Node before;
  yang::Node after;

  static Effect between(const yang::Node& from, const yang::Node& to);
  static Effect parse(Visit& visit, const Json& pair);
  Json to_json() const;
};

// What the store knows of a device's configuration: the notes `config` and `pushed`.
struct Ledger {
  // What the device should have. It keeps the user's own references to secrets.
  yang::Node config;

  // What `config` was, sealed, when store and device last agreed. So `config` differs from it by the edits
  // that await a push, and the device by the changes that were made by hand. Nothing until the first contact.
  std::optional<yang::Node> agreed;

  Effect of_template;  // On `config`, at the last push.
  Hashes hashes;

  static Ledger parse(Visit& visit, const Json& config, const Json& pushed);

  // Seals the trees, and returns the device's with what was sent in place of its hashes. At the first contact
  // all that the device has is taken to be wanted.
  yang::Node meet(Seals& seals, const yang::Node& shown);

  // Puts the template's edit in `config`, and takes back what the template did before and no longer does.
  void apply_template(const yang::Node& edit);

  // Follows the device in going from one tree to another.
  void follow(const yang::Node& from, const yang::Node& to);

  network::Attributes notes(const std::string& schema_name) const;
};

}  // namespace interlock::netconf
