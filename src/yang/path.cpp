#include "yang/path.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "yang/value.hpp"

namespace interlock::yang {
namespace {

class PathParser {
 public:
  explicit PathParser(std::string_view text) : text_(text) {}

  bool done() const { return text_.substr(at_).empty() || text_.substr(at_) == "/"; }
  bool sees(char c) const { return at_ < text_.size() && text_[at_] == c; }

  const Definition& step(const Definition& parent) {
    if (sees('/')) {
      ++at_;
    } else if (at_ > 0) {
      fault("expected /");
    }
    return child(parent, "/[");
  }

  // Reads the predicates that pick one entry.
  Node entry(const Definition& list) {
    Node node = {.definition = &list};
    while (sees('[')) {
      ++at_;
      if (list.kind == Definition::Kind::leaf_list) {
        if (until("=") != ".") fault("expected [.='value']");
        return make_leaf(list, literal(), Origin::user);
      }
      const Definition& key = child(list, "=]");
      if (!key.is_key() || std::ranges::count(node.children, &key, &Node::definition) > 0) {
        fault(fmt::format("{} is not a key of {}, or is given twice", key.name, list.name));
      }
      node.children.push_back(make_leaf(key, literal(), Origin::user));
    }
    if (node.children.size() < list.keys) fault(fmt::format("an entry of {} needs all its keys", list.name));
    node.arrange();
    return node;
  }

  [[noreturn]] void fault(std::string_view message) const { reject_at("path", text_, at_, message); }

 private:
  std::string_view until(std::string_view stops) {
    const std::size_t start = std::min(text_.find_first_not_of(' ', at_), text_.size());
    at_ = std::min(text_.find_first_of(stops, start), text_.size());
    const std::string_view word = text_.substr(start, at_ - start);
    return word.substr(0, word.find_last_not_of(' ') + 1);
  }

  const Definition& child(const Definition& parent, std::string_view stops) {
    const std::size_t start = at_;
    const std::string_view name = until(stops);
    const Definition* found = parent.find(name);
    if (found != nullptr && found->config) return *found;
    at_ = start;
    fault(fmt::format("{} has no configuration node named \"{}\"", parent.path(), name));
  }

  // Reads "='value']". The quotes may be left out.
  std::string_view literal() {
    if (!sees('=')) fault("expected =");
    ++at_;
    std::string_view value = until("'\"]");
    if (value.empty() && (sees('\'') || sees('"'))) {
      const std::size_t end = text_.find(text_[at_], at_ + 1);
      if (end == std::string_view::npos) fault("this quote is not closed");
      value = text_.substr(at_ + 1, end - at_ - 1);
      at_ = std::min(text_.find_first_not_of(' ', end + 1), text_.size());
    }
    if (!sees(']')) fault("expected ]");
    ++at_;
    return value;
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::string predicate(std::string_view name, std::string_view value) {
  return fmt::format("[{0}={1}{2}{1}]", name, value.find('\'') == std::string_view::npos ? '\'' : '"', value);
}

std::string Trail::path() const {
  if (node == nullptr) return "";
  const Definition& definition = *node->definition;
  std::string text = fmt::format("{}/{}", above->path(), definition.member_name());
  if (definition.kind == Definition::Kind::leaf_list) text += predicate(".", node->value);
  for (const Node& key : std::span(node->children).first(definition.keys)) {
    text += predicate(key.definition->name, key.value);
  }
  return text;
}

Location::Location(const Definition& root, std::string_view path) : definition_(&root) {
  steps_.push_back({.definition = &root});
  for (PathParser parser(path); !parser.done();) {
    definition_ = &parser.step(*definition_);
    if (!definition_->repeats()) {
      steps_.push_back({.definition = definition_});
    } else if (!parser.done()) {
      steps_.push_back(parser.entry(*definition_));
    }
  }
}

std::span<const Node> Location::find(const Node& tree) const {
  const Node* node = &tree;
  for (const Node& step : std::span(steps_).subspan(1)) {
    const auto run = std::ranges::equal_range(node->children, step, precedes);
    const auto found = std::ranges::find(run, step.key(), &Node::key);
    if (found == run.end()) return {};
    node = &*found;
  }
  if (!names_all_entries()) return {node, 1};
  return std::ranges::equal_range(node->children, definition_->order, {},
                                  [](const Node& child) { return child.definition->order; });
}

Node Location::wrap(std::vector<Node> nodes, Node::Operation operation) const {
  if (definition_->is_key()) reject("{} is a key, which only changes with its entry", definition_->path());
  for (auto step = steps_.rbegin() + (names_all_entries() ? 0 : 1); step != steps_.rend(); ++step) {
    Node parent = *step;
    parent.operation = operation;
    std::ranges::move(nodes, std::back_inserter(parent.children));
    parent.arrange();
    nodes.clear();
    nodes.push_back(std::move(parent));
  }
  return std::move(nodes.at(0));
}

Node Location::merging(std::vector<Node> nodes) const {
  return wrap(std::move(nodes), Node::Operation::merge);
}

Node Location::clearing(const Node& tree, Node::Operation operation) const {
  std::vector<Node> removals;
  for (const Node& node : find(tree)) removals.emplace_back(node.stem()).operation = operation;
  return wrap(std::move(removals), Node::Operation::pass);
}

}  // namespace interlock::yang
