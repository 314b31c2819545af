#pragma once

#include "service/fastmap/edit.hpp"

namespace interlock::service {

// Thrown where an edit contradicts a claim.
struct Clash : std::exception {
  Clash(tree::Route route, std::string wish) : route(std::move(route)), wish(std::move(wish)) {}

  tree::Route route;
  std::string wish;  // What the edit would do there: "set it to 1".
};

// The data, with what it takes to derive a service's update and delete from its create.
//
// The data is what people wrote, less what any service removes, with all that services write laid over it. So
// it depends on which claims there are and not on their order, and taking all away leaves the base. A device
// may drift from that; claiming again repairs it.
struct Layers {
  explicit Layers(const tree::Shape& root)
      : data{.shape = &root}, base(data), written(data), cleared(data), deleted(data) {}

  // A person's edit. Throws a Clash, or an `input` error for state under configuration that does not exist.
  void change(const Edit& edit);

  // Adds a service's output, or throws a Clash. `memory` is the data as it was before the service was
  // released, from which entries that come back get their places and their operational data.
  // They keep those places unless the output orders them differently from the service's `previous` one.
  void claim(const Edit& output, tree::Node& memory, const Edit* previous = nullptr);

  // Takes back an output that was claimed. Its operational data leaves `memory` too.
  void release(const Edit& output, tree::Node& memory);

  // Counts an output that the data holds already.
  void count(const Edit& output);

  // Leaves what an output writes or removes to the services alone. With `discard`, what else is in its
  // entries goes.
  void reconcile(const Edit& output, bool discard);

  // The part of the base, at a route, that claims cover: with the data, all that needs storing.
  tree::Node beneath(const tree::Route& route) const;

  // The reverse: makes the base at a route from the data, the claims and the tree of what beneath() gave.
  void derive_base(const tree::Route& route, const tree::Node& beneath);

  // Throws a Clash if `changed`, as the node at the route, would undo a claim that the data keeps.
  void check_kept(const tree::Route& route, const tree::Node& changed) const;

  tree::Node data;
  tree::Node base;
  tree::Node written;  // In these three, a node's count is the number of services that write it, that replace
  tree::Node cleared;  // what people wrote in it, and that delete it.
  tree::Node deleted;
};

}  // namespace interlock::service
