#include "tree/cursor.hpp"

#include <algorithm>

#include "tree/evaluate.hpp"
#include "tree/route.hpp"

namespace interlock::tree {
namespace {

bool differ_in_uniques(const Node* from, const Node* to) {
  if (from == nullptr || to == nullptr || !to->shape->rules) return false;
  const auto leaf_differs = [&](const std::vector<const Shape*>& way) {
    const Node* was = from;
    const Node* is = to;
    for (const Shape* step : way) {
      was = find(was, {.shape = step});
      is = find(is, {.shape = step});
    }
    return was != is && differs(was, is);
  };
  return std::ranges::any_of(to->shape->rules->uniques,
                             [&](const auto& ways) { return std::ranges::any_of(ways, leaf_differs); });
}

// Whoever looked under a node looked at the node too, so the top of what came or went is enough.
void add_changed(const Node* from, const Node* to, Mark above, std::vector<Mark>& marks) {
  each_unshared(from, to, [&](const Node* was, const Node* is) {
    const Node& either = is != nullptr ? *is : *was;
    const Mark mark = mark_of(above, either.key());
    const bool container = either.shape->kind == Shape::Kind::container;
    if (differs(was, is) && (!container || either.shape->in_choice)) {
      marks.push_back(mark);
      if (either.shape->repeats || either.shape->in_choice)
        marks.push_back(mark_of_all(above, *either.shape));
    }
    if (differ_in_uniques(was, is)) marks.push_back(mark_of_all(above, *either.shape));
    if (container || (was != nullptr && is != nullptr)) add_changed(was, is, mark, marks);
  });
}

void sort_marks(std::vector<Mark>& marks) {
  std::ranges::sort(marks);
  marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
}

}  // namespace

void Reads::tidy() { sort_marks(marks); }

std::vector<Mark> changed_marks(const Node& from, const Node& to) {
  std::vector<Mark> marks;
  add_changed(&from, &to, 0, marks);
  sort_marks(marks);
  return marks;
}

bool overlap(std::span<const Mark> a, std::span<const Mark> b) {
  if (a.size() > b.size()) std::swap(a, b);
  return std::ranges::any_of(a, [&](Mark mark) { return std::ranges::binary_search(b, mark); });
}

Cursor::Cursor(Node root, Reads* reads) {
  const boost::intrusive_ptr<Frame> frame = new Frame;
  frame->own = std::move(root);
  frame->node = &frame->own;
  frame->reads = reads;
  frame_ = frame;
}

boost::intrusive_ptr<Cursor::Frame> Cursor::below(const Node& child) const {
  boost::intrusive_ptr<Frame> frame = new Frame;
  frame->parent = frame_;
  frame->node = &child;
  frame->reads = frame_->reads;
  frame->mark = mark_of(mark(), child.key());
  frame->depth = frame_->depth + 1;
  if (yang::is_reference(child.value) && child.shape->config && frame->reads != nullptr)
    frame->reads->references.insert(child.value);
  return frame;
}

void Cursor::note(Mark mark) const {
  Reads* const reads = frame_->reads;
  if (reads == nullptr) return;
  // Keeps a long computation's record in proportion to what it has read, and not to how often.
  if (reads->marks.size() == reads->marks.capacity() && reads->marks.size() >= 1 << 20) {
    reads->tidy();
    reads->marks.reserve(2 * reads->marks.size());
  }
  reads->marks.push_back(mark);
}

Cursor Cursor::onto(const Node& child) const { return Cursor(below(child)); }

Cursor Cursor::supposing(Node child) const {
  const auto frame = below(child);
  frame->implied = !child.shape->is_key();
  frame->own = std::move(child);
  frame->node = &frame->own;
  return Cursor(frame);
}

Cursor Cursor::top() const { return frame_->parent ? parent().top() : *this; }

Cursor Cursor::home() const { return frame_->parent && !shape().mount ? parent().home() : *this; }

Route Cursor::route() const {
  if (!frame_->parent) return {};
  Route route = parent().route();
  if (!is_text()) route.push_back(node().stem());
  return route;
}

std::string Cursor::path() const { return to_path(route()); }

Cursor Cursor::stored(const Key& key) const {
  note(mark_of(mark(), key));
  const Node* child = node().children.find(key);
  return child == nullptr ? Cursor() : onto(*child);
}

Cursor Cursor::at(std::span<const Node> route) const {
  Cursor cursor = *this;
  for (const Node& step : route) {
    Cursor next = cursor.stored(step.key());
    if (!next && step.shape->kind != Shape::Kind::container) return {};
    cursor = next ? next : cursor.supposing(step.stem());
  }
  return cursor;
}

void Cursor::children(const Shape& of, std::vector<Cursor>& found) const {
  const std::size_t before = found.size();
  if (of.is_key()) {
    found.push_back(supposing({.shape = &of,
                               .value = std::string(node().key_value(of.order)),
                               .forms = static_cast<std::uint32_t>(node().form(of.order))}));
  } else if (of.repeats) {
    note(mark_of_all(mark(), of));
    for (const Node* entry : node().entries(of)) found.push_back(onto(*entry));
  } else if (Cursor child = stored({of.slot})) {
    found.push_back(std::move(child));
  }
  if (found.size() == before) add_implied(of, found);
  if (frame_->reads == nullptr || !frame_->reads->values) return;
  auto& values = *frame_->reads->values;
  if (found.size() == before) values[(frame_->parent ? path() : "") + "/" + of.member] = "(absent)";
  for (const Cursor& child : std::span(found).subspan(before)) {
    if (of.has_value() && !of.is_key()) values[child.path()] = child.node().value;
  }
}

void Cursor::children(std::vector<Cursor>& found) const {
  for (const auto& child : shape().children) children(*child, found);
  if (!shape().has_value() || is_text() || node().value.empty()) return;
  const auto frame = below(node());
  frame->text = true;
  found.push_back(Cursor(frame));
}

bool Cursor::has_case(const void* branch) const {
  return std::ranges::any_of(shape().children, [&](const auto& child) {
    if (std::ranges::count(child->definition->cases, branch, &yang::Definition::Case::branch) == 0)
      return false;
    note(mark_of_all(mark(), *child));
    return node().children.any_in(child->slot) != nullptr;
  });
}

// A case is in force if it has data, or if it is the default and no other case has.
bool Cursor::is_chosen(const Shape& child) const {
  const bool ruled_out = std::ranges::any_of(shape().children, [&](const auto& sibling) {
    if (!sibling->excludes(child)) return false;
    note(mark_of_all(mark(), *sibling));
    return node().children.any_in(sibling->slot) != nullptr;
  });
  return !ruled_out &&
         std::ranges::all_of(child.definition->cases, [&](const yang::Definition::Case& within) {
           return std::ranges::count(child.default_cases, within.branch) > 0 || has_case(within.branch);
         });
}

void Cursor::add_implied(const Shape& of, std::vector<Cursor>& found) const {
  const bool container = of.kind == Shape::Kind::container && of.definition->compiled != nullptr;
  if ((!container && of.defaults.empty()) || (of.in_choice && !is_chosen(of))) return;
  if (of.rules && false_when(of.rules->whens, supposing({.shape = &of})) != nullptr) return;
  if (container) found.push_back(supposing({.shape = &of}));
  for (const std::string& value : of.defaults) found.push_back(supposing({.shape = &of, .value = value}));
}

std::string Cursor::text() const {
  if (shape().has_value()) return node().value;
  std::vector<Cursor> below;
  children(below);
  std::string text;
  for (const Cursor& child : below) text += child.text();
  return text;
}

int Cursor::compare(const Cursor& other) const {
  const Frame* a = frame_.get();
  const Frame* b = other.frame_.get();
  const int deeper = a->depth - b->depth;
  while (a->depth > b->depth) a = a->parent.get();
  while (b->depth > a->depth) b = b->parent.get();
  if (a->mark == b->mark) return deeper;
  while (a->parent->mark != b->parent->mark) {
    a = a->parent.get();
    b = b->parent.get();
  }
  const Node& left = *a->node;
  const Node& right = *b->node;
  if (left.shape->order != right.shape->order) return left.shape->order < right.shape->order ? -1 : 1;
  if (left.shape->user_ordered && left.rank != right.rank) return left.rank < right.rank ? -1 : 1;
  return left.key().compare(right.key());
}

}  // namespace interlock::tree
