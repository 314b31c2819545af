#pragma once

#include <map>
#include <optional>
#include <set>

#include "tree/node.hpp"

namespace interlock::tree {

// Stands for one place in any tree of a model, or for all the entries of one list.
using Mark = std::uint64_t;

inline Mark mark_of(Mark parent, const Key& key) { return mix(parent, key.hash()); }
inline Mark mark_of_all(Mark parent, const Shape& list) { return mix(parent, ~Mark{list.slot}); }

// What a computation looked at. Its result holds until changed_marks() has one of these marks.
struct Reads {
  std::vector<Mark> marks;
  std::set<std::string, std::less<>> references;             // To secrets, in the configuration that it saw.
  std::optional<std::map<std::string, std::string>> values;  // If wanted: the leaves, for people, by path.

  // Sorts the marks and drops repeats.
  void tidy();
};

// The marks of what differs between two roots, in order.
std::vector<Mark> changed_marks(const Node& from, const Node& to);

// Whether two sorted lists have a mark in common.
bool overlap(std::span<const Mark> a, std::span<const Mark> b);

// A node as XPath sees it: it knows its parent, and keys, defaults and containers without presence are there
// like any other. It keeps the tree as it was when the root's cursor was made. For one thread.
class Cursor {
 public:
  Cursor() = default;

  // Whatever is looked up from this cursor is added to `reads`, if given, which must outlive it.
  explicit Cursor(Node root, Reads* reads = nullptr);

  explicit operator bool() const { return frame_ != nullptr; }

  const Node& node() const { return *frame_->node; }
  const Shape& shape() const { return *frame_->node->shape; }
  Mark mark() const { return frame_->mark; }
  Cursor parent() const { return Cursor(frame_->parent); }
  bool implied() const { return frame_->implied; }  // It is a default, or a container that is not stored.
  bool is_text() const { return frame_->text; }
  Reads* reads() const { return frame_->reads; }

  // The root of the whole tree, and that of the device's tree if it lies in one.
  Cursor top() const;
  Cursor home() const;

  Route route() const;
  std::string path() const;

  // The stored child with that key, or the stored node at the end of a route. False if there is none.
  Cursor stored(const Key& key) const;
  Cursor at(std::span<const Node> route) const;

  // A cursor for a child that is known to be there, and for one that is only supposed. No read is noted.
  Cursor onto(const Node& child) const;
  Cursor supposing(Node child) const;

  // Appends the children of one shape, or all, in document order.
  void children(const Shape& of, std::vector<Cursor>& found) const;
  void children(std::vector<Cursor>& found) const;

  // Notes a read of which entries a list has, and of their unique leaves.
  void note_all(const Shape& list) const { note(mark_of_all(mark(), list)); }

  // Whether any stored child is in this case of its choice.
  bool has_case(const void* branch) const;

  // XPath's string-value.
  std::string text() const;

  // Document order: negative if this comes first, and zero for the same node.
  int compare(const Cursor& other) const;

 private:
  struct Frame : boost::intrusive_ref_counter<Frame, boost::thread_unsafe_counter> {
    boost::intrusive_ptr<const Frame> parent;
    const Node* node = nullptr;
    Node own;  // The node, unless a tree holds it.
    Reads* reads = nullptr;
    Mark mark = 0;
    int depth = 0;
    bool implied = false;
    bool text = false;
  };

  explicit Cursor(boost::intrusive_ptr<const Frame> frame) : frame_(std::move(frame)) {}
  boost::intrusive_ptr<Frame> below(const Node& child) const;
  void add_implied(const Shape& of, std::vector<Cursor>& found) const;
  bool is_chosen(const Shape& child) const;
  void note(Mark mark) const;

  boost::intrusive_ptr<const Frame> frame_;
};

}  // namespace interlock::tree
