#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <cstdint>
#include <string_view>
#include <utility>

namespace interlock::tree {

inline std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);
  return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
}

struct Key {
  std::uint32_t group = 0;
  std::string_view text;
  bool numeric = false;  // Shorter texts come first.

  std::uint64_t hash() const { return mix(group, text.empty() ? 0 : std::hash<std::string_view>()(text)); }

  int compare(const Key& other) const {
    if (group != other.group) return group < other.group ? -1 : 1;
    if (numeric && text.size() != other.text.size()) return text.size() < other.text.size() ? -1 : 1;
    return text.compare(other.text);
  }
};

// Items in the order of their key(). A copy costs nothing, and shares with the original all that neither has
// changed since. Different threads may use different copies.
//
// It is a treap whose priorities are hashes of the keys, so its form depends only on what it holds. That lets
// two versions be compared in time proportional to their difference.
template <typename T>
class SharedSet {
 public:
  bool empty() const { return !root_; }
  bool shares_all_with(const SharedSet& other) const { return root_ == other.root_; }

  const T* find(const Key& key) const {
    for (const Cell* cell = root_.get(); cell != nullptr;) {
      const int order = key.compare(cell->item.key());
      if (order == 0) return &cell->item;
      cell = (order < 0 ? cell->left : cell->right).get();
    }
    return nullptr;
  }

  // The item with this key, which `make` gives if there is none. It may be changed, but for its key, until
  // the set or one that holds it is next copied.
  template <typename Make>
  T& open(const Key& key, const Make& make) {
    return open(root_, key, make);
  }

  void erase(const Key& key) {
    if (find(key) == nullptr) return;
    Link* link = &root_;
    while (const int order = key.compare((*link)->item.key()))
      link = order < 0 ? &own(*link).left : &own(*link).right;
    Cell& gone = own(*link);
    *link = join(std::move(gone.left), std::move(gone.right));
  }

  template <typename Visit>
  void each(const Visit& visit) const {
    each(root_.get(), 0, UINT32_MAX, visit);
  }

  template <typename Visit>
  void each_in(std::uint32_t group, const Visit& visit) const {
    each(root_.get(), group, group, visit);
  }

  const T* any_in(std::uint32_t group) const {
    const Cell* cell = root_.get();
    while (cell != nullptr && cell->item.key().group != group) {
      cell = (group < cell->item.key().group ? cell->left : cell->right).get();
    }
    return cell == nullptr ? nullptr : &cell->item;
  }

  // Calls visit(mine, theirs), in order, for each key whose item the two sets do not share. Either is null
  // where its set lacks the key.
  template <typename Visit>
  void each_unshared(const SharedSet& other, const Visit& visit) const {
    each_unshared(root_.get(), other.root_.get(), nullptr, nullptr, visit);
  }

 private:
  struct Cell;
  using Link = boost::intrusive_ptr<Cell>;

  struct Cell : boost::intrusive_ref_counter<Cell> {
    Cell(T item, std::uint64_t priority) : item(std::move(item)), priority(priority) {}

    T item;
    std::uint64_t priority;
    Link left, right;
  };

  static Cell& own(Link& link) {
    if (link->use_count() > 1) link = new Cell(*link);
    return *link;
  }

  template <typename Make>
  static T& open(Link& link, const Key& key, const Make& make) {
    if (!link) {
      const std::uint64_t priority = key.hash();
      link = new Cell(make(), priority);
      return link->item;
    }
    Cell& cell = own(link);
    const int order = key.compare(cell.item.key());
    if (order == 0) return cell.item;
    Link& below = order < 0 ? cell.left : cell.right;
    T& item = open(below, key, make);
    if (below->priority > cell.priority) {
      Link risen = std::move(below);
      Link& inner = order < 0 ? risen->right : risen->left;
      below = std::move(inner);
      inner = std::move(link);
      link = std::move(risen);
    }
    return item;
  }

  static Link join(Link low, Link high) {
    if (!low) return high;
    if (!high) return low;
    if (low->priority > high->priority) {
      Cell& top = own(low);
      top.right = join(std::move(top.right), std::move(high));
      return low;
    }
    Cell& top = own(high);
    top.left = join(std::move(low), std::move(top.left));
    return high;
  }

  template <typename Visit>
  static void each(const Cell* cell, std::uint32_t first, std::uint32_t last, const Visit& visit) {
    while (cell != nullptr) {
      const std::uint32_t group = cell->item.key().group;
      if (group >= first) each(cell->left.get(), first, last, visit);
      if (group > last) return;
      if (group >= first) visit(cell->item);
      cell = cell->right.get();
    }
  }

  // The top cell of those strictly between the bounds.
  static const Cell* within(const Cell* cell, const Key* low, const Key* high) {
    while (cell != nullptr) {
      if (low != nullptr && cell->item.key().compare(*low) <= 0) {
        cell = cell->right.get();
      } else if (high != nullptr && cell->item.key().compare(*high) >= 0) {
        cell = cell->left.get();
      } else {
        break;
      }
    }
    return cell;
  }

  template <typename Visit>
  static void each_unshared(const Cell* a, const Cell* b, const Key* low, const Key* high,
                            const Visit& visit) {
    if (a == b) return;
    a = within(a, low, high);
    b = within(b, low, high);
    if (a == b) return;
    const bool in_a = b == nullptr || (a != nullptr && a->priority >= b->priority);
    const bool in_b = a == nullptr || (b != nullptr && b->priority >= a->priority);
    const Key key = (in_a ? a : b)->item.key();
    each_unshared(in_a ? a->left.get() : a, in_b ? b->left.get() : b, low, &key, visit);
    visit(in_a ? &a->item : nullptr, in_b ? &b->item : nullptr);
    each_unshared(in_a ? a->right.get() : a, in_b ? b->right.get() : b, &key, high, visit);
  }

  Link root_;
};

}  // namespace interlock::tree
