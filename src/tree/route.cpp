#include "tree/route.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::tree {
namespace {

void append_predicate(std::string& path, std::string_view name, std::string_view value) {
  const char quote = value.find('\'') == std::string_view::npos ? '\'' : '"';
  path.append("[").append(name).append("=") += quote;
  for (const char c : value) path.append(c == quote ? 2 : 1, c);
  path.append(1, quote) += ']';
}

class AddressReader {
 public:
  explicit AddressReader(std::string_view text) : text_(yang::without_margins(text)) {}

  Address read(const Node& root) {
    Address address;
    const Node* present = &root;
    const Shape* shape = root.shape;
    take('/');
    while (at_ < text_.size()) {
      if (address.tail != nullptr) reject("{} needs the keys of one entry", address.tail->name);
      start_ = at_;
      shape = &child(*shape, until("/["));
      if (shape->is_key() || (shape->repeats && !sees('['))) {
        address.tail = shape;
      } else {
        address.route.push_back(shape->repeats ? entry(*shape) : stem_within(present, *shape));
        present = find(present, address.route.back());
        shape = address.route.back().shape;
      }
      if (at_ < text_.size()) expect('/');
    }
    return address;
  }

  [[noreturn]] void fault(std::string_view message) const { reject_at("path", text_, start_, message); }

 private:
  bool sees(char c) const { return at_ < text_.size() && text_[at_] == c; }
  bool take(char c) { return sees(c) && ++at_ > 0; }

  void expect(char c) {
    start_ = at_;
    if (!take(c)) reject("expected {}", c);
  }

  std::string_view until(std::string_view stops) {
    const std::size_t start = std::exchange(at_, std::min(text_.find_first_of(stops, at_), text_.size()));
    return yang::without_margins(text_.substr(start, at_ - start));
  }

  static const Shape& child(const Shape& parent, std::string_view name) {
    const Shape* found = parent.find(name);
    if (found == nullptr) reject_unknown(parent, name);
    return *found;
  }

  // Reads "='value']". The quotes may be left out.
  std::string literal() {
    expect('=');
    std::string value(until("'\"]"));
    if (value.empty() && (sees('\'') || sees('"'))) {
      const char quote = text_[at_++];
      while (!take(quote) || sees(quote)) {
        if (at_ == text_.size()) reject("this quote is not closed");
        value += text_[at_++];
      }
      while (sees(' ')) ++at_;
    }
    expect(']');
    return value;
  }

  Node entry(const Shape& list) {
    std::vector<Node> keys(list.keys);
    while (take('[')) {
      const std::string_view name = until("=]");
      if (name == "." && list.has_value()) return make_leaf(list, literal());
      const Shape& key = child(list, name);
      if (!key.is_key()) reject("{} is not a key of {}", key.name, list.name);
      keys[key.order] = make_leaf(key, literal());
    }
    Node node = {.shape = &list, .rank = list.user_ordered ? next_rank() : 0};
    for (const Node& key : keys) {
      if (key.shape == nullptr) reject("an entry of {} needs all its keys", list.name);
      node.add_key(key);
    }
    return node;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
};

}  // namespace

void append_step(std::string& path, const Node& stem) {
  const Shape& shape = *stem.shape;
  path += shape.member;
  if (shape.kind == Shape::Kind::leaf_list && &shape != &unknown_shape())
    append_predicate(path, ".", stem.value);
  for (std::size_t i = 0; i < shape.keys; ++i)
    append_predicate(path, shape.children[i]->name, stem.key_value(i));
}

std::string to_path(std::span<const Node> route) {
  std::string path;
  for (const Node& step : route) append_step(path += '/', step);
  return path.empty() ? "/" : path;
}

bool in_line(std::span<const Node> a, std::span<const Node> b) {
  const auto same = [](const Node& x, const Node& y) { return x.key().compare(y.key()) == 0; };
  const auto [left, right] = std::ranges::mismatch(a, b, same);
  return left == a.end() || right == b.end();
}

Address parse_address(const Node& root, std::string_view path) {
  AddressReader reader(path);
  try {
    return reader.read(root);
  } catch (const Error& error) {
    reader.fault(error.what());
  }
}

Route parse_route(const Node& root, std::string_view path) {
  Address address = parse_address(root, path);
  if (address.tail != nullptr) {
    reject("{}: {}", path,
           address.tail->is_key() ? "a key only changes with its entry" : "name one entry by its keys");
  }
  return std::move(address.route);
}

Node stem_within(const Node* parent, const Shape& child) {
  const Node stem = {.shape = &child};
  const Node* mounted = child.mount ? find(parent, stem) : nullptr;
  return mounted != nullptr ? mounted->stem() : stem;
}

void reject_unknown(const Shape& parent, std::string_view name) {
  if (parent.mount && parent.children.empty()) {
    reject(
        "the device is not in the inventory, or its attribute device_type names no package that is loaded");
  }
  reject("{} has no node named \"{}\"{}", parent.mount ? "the device's model" : parent.definition->path(),
         name, parent.parent == nullptr ? "; is its package loaded?" : "");
}

}  // namespace interlock::tree
