#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/text.hpp"
#include "client/client.hpp"
#include "sfp/model.hpp"

namespace interlock::workflow {

// A task's objects, bound to devices, in the state that the store and the devices show now.
// The workspace's rules are among its constraints.
class Observation {
 public:
  // Where the store keeps an object's attribute.
  struct Key {
    std::string device;
    std::string attribute;
    auto operator<=>(const Key&) const = default;
  };

  // Throws a `failed` error if a fact cannot be read.
  Observation(client::Client& client, const Path& task);

  sfp::Model& model() { return *model_; }
  const sfp::Site& site() const { return site_; }

  // The device on which an object's actions run in the model's state: itself, the one that its attribute
  // `device` leads to, or its parent's. Empty if it has none.
  std::string device_of(sfp::Object object) const;

  // Throws an `input` error if the object is on no device.
  Key key_of(sfp::Object object, sfp::Name attribute) const;

  // A path's value in the model's state. `but_last` gives the owner of its last attribute.
  sfp::Value evaluate(const sfp::Term& term, std::span<const sfp::Object> bindings,
                      bool but_last = false) const;

  // {"function", "arguments"}, as the API takes them.
  Json invocation(const sfp::Call& call, std::span<const sfp::Object> bindings) const;

  // The devices that the task is about, in order, and whether it is about their links.
  const std::vector<std::string>& scope() const { return scope_; }
  bool uses_links() const { return uses_links_; }

  // Those of a device's or link's attributes that can matter to the task.
  Json relevant(const Json& attributes) const;

  // All that a plan rests on, by name.
  Json state() const;

 private:
  void bind_objects();
  void read_facts(client::Client& client);
  void widen_scope(const sfp::Statement& statement);
  void find_scope();

  sfp::Program program_;
  sfp::Site site_;
  std::optional<sfp::Model> model_;
  sfp::Name device_ = sfp::kNoName;
  std::vector<std::string> homes_;  // By object: its device as declared, which keeps its attributes.
  std::vector<std::string> scope_;
  bool uses_links_ = false;
  TextSet names_;
};

// A link in an answer of the API, for people.
std::string link_label(const Json& link);

}  // namespace interlock::workflow
