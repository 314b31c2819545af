#include <algorithm>
#include <nlohmann/json.hpp>

#include "tree/json.hpp"

namespace interlock::tree {
namespace {

void append_value(std::string& out, std::string_view value, Form form) {
  if (form == Form::text) return append_quoted(out, value);
  out += form == Form::empty ? "[null]" : value;
}

// Writes one object, with an entry's keys in their places among its members.
class ObjectWriter {
 public:
  ObjectWriter(std::string& out, const Node& node, const Wanted& wanted)
      : out_(out), node_(node), wanted_(wanted) {}

  void write() {
    out_ += '{';
    node_.children.each([this](const Node& child) { add(child); });
    close_member();
    add_keys_before(UINT32_MAX);
    out_ += '}';
  }

 private:
  void separate() {
    if (out_.back() != '{' && out_.back() != '[' && out_.back() != ':') out_ += ',';
  }

  void name(const Shape& shape) {
    separate();
    out_.append(1, '"').append(shape.member).append("\":");
  }

  void add_keys_before(std::uint32_t slot) {
    while (true) {
      const Shape* next = nullptr;
      for (const auto& key : std::span(node_.shape->children).first(node_.shape->keys)) {
        if (key->slot >= next_key_ && key->slot < (next == nullptr ? slot : next->slot)) next = key.get();
      }
      if (next == nullptr) return;
      name(*next);
      append_value(out_, node_.key_value(next->order), node_.form(next->order));
      next_key_ = next->slot + 1;
    }
  }

  void close_member() {
    if (open_ != nullptr && open_->repeats) out_ += ']';
    open_ = nullptr;
  }

  void add(const Node& child) {
    const Shape& shape = *child.shape;
    if ((&shape == open_ && shape.user_ordered) || (wanted_ && !wanted_(child))) return;
    if (&shape != open_) {
      close_member();
      add_keys_before(shape.slot);
      if (&shape == &unknown_shape()) {
        separate();
        out_ += child.value;
        return;
      }
      open_ = &shape;
      name(shape);
      if (shape.repeats) out_ += '[';
    }
    if (!shape.user_ordered) return add_value(child);
    for (const Node* entry : node_.entries(shape)) {
      if (!wanted_ || wanted_(*entry)) add_value(*entry);
    }
  }

  void add_value(const Node& child) {
    separate();
    append_json(out_, child, wanted_);
  }

  std::string& out_;
  const Node& node_;
  const Wanted& wanted_;
  const Shape* open_ = nullptr;
  std::uint32_t next_key_ = 0;
};

}  // namespace

void append_json(std::string& out, const Node& node, const Wanted& wanted) {
  if (node.shape->has_value()) return append_value(out, node.value, node.form());
  ObjectWriter(out, node, wanted).write();
}

std::string to_json(const Node& node, const Wanted& wanted) {
  std::string out;
  append_json(out, node, wanted);
  return out;
}

std::string to_document(std::span<const Node> route, const Node& node, const Wanted& wanted) {
  if (route.empty()) return to_json(node, wanted);
  Node root = {.shape = route.front().shape->parent};
  open(root, route) = node;
  if (!wanted) return to_json(root);
  return to_json(root, [&](const Node& child) {
    return wanted(child) || std::ranges::count(route, child.shape, &Node::shape) > 0;
  });
}

Json with_defaults(const Cursor& node) {
  if (node.shape().has_value()) {
    return Json::parse(to_json(node.implied() ? make_leaf(node.shape(), node.node().value) : node.node()));
  }
  Json object = Json::object();
  std::vector<Cursor> children;
  node.children(children);
  for (const Cursor& child : children) {
    Json value = with_defaults(child);
    if (child.implied() && value.is_object() && value.empty()) continue;
    Json& member = object[child.shape().member];
    (child.shape().repeats ? member.emplace_back() : member) = std::move(value);
  }
  return object;
}

}  // namespace interlock::tree
