#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "service/fastmap/layers.hpp"

namespace interlock::service {

// One place in all the layers. Each is null where it has nothing.
struct Column {
  const tree::Node* base = nullptr;
  const tree::Node* written = nullptr;
  const tree::Node* cleared = nullptr;
  const tree::Node* deleted = nullptr;
  bool hidden = false;  // The base does not show here: it is removed, or in another case than a service's.

  static Column at(const Layers& layers, std::span<const tree::Node> route) {
    Column column = {&layers.base, &layers.written, &layers.cleared, &layers.deleted};
    for (const tree::Node& step : route) column = column.child(step);
    return column;
  }

  Column child(const tree::Node& like) const {
    Column next = {find(base, like), find(written, like), find(cleared, like), find(deleted, like)};
    next.hidden = hidden || next.is_deleted() || (next.cleared != nullptr && next.cleared->count > 0) ||
                  rival_of(like) != nullptr;
    return next;
  }

  // A child that a service writes in another case of the choice.
  const tree::Node* rival_of(const tree::Node& like) const {
    if (!like.shape->in_choice || written == nullptr) return nullptr;
    for (const auto& other : written->shape->children) {
      const tree::Node* rival =
          other->excludes(*like.shape) ? written->children.any_in(other->slot) : nullptr;
      if (rival != nullptr) return rival;
    }
    return nullptr;
  }

  const tree::Node* shown_base() const { return hidden ? nullptr : base; }
  bool is_written() const { return written != nullptr && written->count > 0; }
  bool is_deleted() const { return deleted != nullptr && deleted->count > 0; }
  bool untouched() const { return !hidden && written == nullptr && cleared == nullptr && deleted == nullptr; }
};

// Makes the data at the route what the base and the claims say.
void recompose(Layers& layers, const tree::Route& route, const tree::Node& memory);

// The same for one node. It has no shape if there should be none.
tree::Node composed(const Column& column, const tree::Node* memory);

// Whether a tree of claims has any on configuration.
bool claims_config(const tree::Node* written);

std::string wish_to_write(const tree::Node& node);

}  // namespace interlock::service
