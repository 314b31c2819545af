#include <algorithm>

#include "base/error.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::tree {
namespace {

class JsonReader {
 public:
  JsonReader(std::string_view text, Trust trust, const Sighted& sighted)
      : text_(text), trust_(trust), sighted_(sighted) {}

  void read_object(Node& node, const Node* present) {
    if (!take('{')) reject("{} takes an object", node.shape->definition->path());
    while (!take('}')) {
      const std::size_t start = skip_blanks();
      const std::string name = string();
      take(':');
      const Shape* shape = node.shape->find(name);
      if (shape == nullptr && trust_ != Trust::device) reject_unknown(*node.shape, name);
      if (shape == nullptr) {
        skip_value();
        node.put({.shape = &unknown_shape(), .value = std::string(text_.substr(start, at_ - start))});
      } else if (shape->is_key()) {
        skip_value();
      } else if (shape->repeats && take('[')) {
        while (!take(']')) read_child(node, present, *shape);
      } else {
        read_child(node, present, *shape);
      }
    }
  }

  // Of the place that has been reached.
  std::size_t line() {
    line_ += std::ranges::count(text_.substr(counted_, at_ - counted_), '\n');
    counted_ = at_;
    return line_;
  }

  std::string entry_path() const { return trail_.empty() ? "" : fmt::format(" (in {})", to_path(trail_)); }

 private:
  bool checks() const { return trust_ == Trust::user || trust_ == Trust::upgrade; }

  // Commas count as blanks, since the text is known to be valid.
  std::size_t skip_blanks() {
    while (at_ < text_.size() && (text_[at_] == ',' || static_cast<unsigned char>(text_[at_]) <= ' ')) ++at_;
    return at_;
  }

  bool take(char c) {
    if (skip_blanks() == text_.size() || text_[at_] != c) return false;
    ++at_;
    return true;
  }

  std::string_view skip_string() {
    const std::size_t start = at_++;
    while (text_[at_] != '"') at_ += text_[at_] == '\\' ? 2 : 1;
    return text_.substr(start, ++at_ - start);
  }

  std::string string() {
    skip_blanks();
    const std::string_view quoted = skip_string();
    return quoted.find('\\') == std::string_view::npos ? std::string(quoted.substr(1, quoted.size() - 2))
                                                       : unquote(quoted);
  }

  std::string_view skip_value() {
    const std::size_t start = skip_blanks();
    int depth = 0;
    do {
      const char c = text_[at_];
      if (c == '"') {
        skip_string();
      } else if (depth > 0 || c == '{' || c == '[') {
        depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
        ++at_;
      } else {
        at_ = std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
      }
    } while (depth > 0);
    return text_.substr(start, at_ - start);
  }

  Node leaf(const Shape& shape) {
    Node node = {.shape = &shape, .rank = shape.user_ordered ? next_rank() : 0};
    Form form = Form::text;
    if (text_[skip_blanks()] == '"') {
      node.value = string();
    } else if (const std::string_view word = skip_value();
               word[0] == '[' && word.find("null") != std::string_view::npos) {
      form = Form::empty;
    } else if (word[0] == '[' || word[0] == '{' || word == "null") {
      reject("{} takes one value", shape.definition->path());
    } else {
      node.value = word;
      form = word[0] == 't' || word[0] == 'f' ? Form::boolean : Form::number;
    }
    node.forms = static_cast<std::uint32_t>(form);
    return checks() ? make_leaf(shape, node.value) : node;
  }

  // Looks ahead for the keys, which may come anywhere in the object.
  Node entry(const Shape& list) {
    Node node = {.shape = &list, .rank = list.user_ordered ? next_rank() : 0};
    if (list.keys == 0) node.value = std::to_string(static_cast<std::uint64_t>(next_rank()));
    const std::size_t start = skip_blanks();
    for (const auto& key : std::span(list.children).first(list.keys)) {
      if (!take('{')) reject("an entry of {} is an object", list.definition->path());
      while (true) {
        if (take('}')) reject("an entry of {} lacks its key {}", list.definition->path(), key->name);
        const std::string name = string();
        take(':');
        if (name == key->name || name.ends_with(fmt::format(":{}", key->name))) break;
        skip_value();
      }
      node.add_key(leaf(*key));
      at_ = start;
    }
    return node;
  }

  void check_place(const Node& parent, const Node& child) const {
    if (find(&parent, child) != nullptr) reject("{} is given twice", to_path({&child, 1}).substr(1));
    if (!child.shape->in_choice) return;
    for (const auto& other : parent.shape->children) {
      if (!other->excludes(*child.shape) || parent.children.any_in(other->slot) == nullptr) continue;
      reject("{} and {} are different cases of one choice", other->name, child.shape->name);
    }
  }

  void read_child(Node& parent, const Node* present, const Shape& shape) {
    const Node stem = shape.has_value() ? leaf(shape)
                      : shape.repeats   ? entry(shape)
                                        : stem_within(present, shape);
    if (checks()) {
      check_place(parent, stem);
      trail_.push_back(stem);
      if (sighted_) sighted_(trail_, line());
    }
    if (shape.has_value()) {
      parent.put(stem);
    } else {
      Node& child = parent.open(stem);
      read_object(child, find(present, stem));
      if (child.hollow()) parent.erase(stem);
    }
    if (checks()) trail_.pop_back();
  }

  std::string_view text_;
  Trust trust_;
  const Sighted& sighted_;
  std::size_t at_ = 0;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
  Route trail_;
};

}  // namespace

void read_json(Node& into, const Node* present, std::string_view text, Trust trust, std::string_view source,
               const Sighted& sighted) {
  JsonReader reader(text, trust, sighted);
  try {
    reader.read_object(into, present);
  } catch (const Error& error) {
    const std::string line = trust == Trust::user ? fmt::format(":{}", reader.line()) : "";
    reject("{}{}: {}{}", source, line, error.what(), reader.entry_path());
  }
}

}  // namespace interlock::tree
