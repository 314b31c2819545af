#pragma once

#include "network/inventory.hpp"
#include "service/fastmap/layers.hpp"
#include "service/package/catalog.hpp"

namespace interlock::service {

// Texts by name, copied at no cost.
class Shelf {
 public:
  struct Entry {
    std::string name;
    std::shared_ptr<const std::string> text;
    tree::Key key() const { return {0, name}; }
  };

  // Empty text stands for no entry.
  std::string_view get(std::string_view name) const;
  void set(const std::string& name, std::string text);

  const tree::SharedSet<Entry>& entries() const { return entries_; }

  // Visits each name whose text differs in `later`, with that text.
  void each_change(const Shelf& later,
                   const std::function<void(const std::string&, std::string_view)>& visit) const;

 private:
  tree::SharedSet<Entry> entries_;
};

// All that services know, at one moment. A copy costs nothing, and any thread may work on its own.
struct State {
  explicit State(std::shared_ptr<const Catalog> catalog)
      : catalog(std::move(catalog)), layers(this->catalog->root()) {}

  // Makes the changes that led from `from` to `to`.
  void carry(const State& from, const State& to);

  std::shared_ptr<const Catalog> catalog;
  Layers layers;
  Shelf instances;  // Each Instance, by its path.
  Shelf queue;      // Each QueuedAction, by an id that sorts by age.
};

// The route to a device's tree, which has its model's shape if the data has the device.
tree::Route device_route(const tree::Node& data, std::string_view device);

}  // namespace interlock::service
