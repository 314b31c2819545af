// Builds a YamlDocument from libyaml's events.

#include <yaml.h>

#include <algorithm>
#include <unordered_map>

#include "base/error.hpp"
#include "base/yaml.hpp"

namespace interlock {
namespace {

std::string_view view_of(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

class YamlEvents {
 public:
  YamlEvents(std::string_view text, std::string_view file) : text_(text), file_(file) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const yaml_char_t*>(text.empty() ? "" : text.data()), text.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  // Valid until the next call.
  const yaml_event_t& next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) report();
    return event_;
  }

 private:
  [[noreturn]] void report() const {
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      reject("{}:{}: {}; save the file as UTF-8 text", file_,
             std::ranges::count(text_.substr(0, parser_.problem_offset), '\n') + 1, parser_.problem);
    }
    std::string message = parser_.problem;
    if (parser_.context != nullptr) {
      message += fmt::format(" {} that starts on line {}", parser_.context, parser_.context_mark.line + 1);
    }
    if (message.starts_with("found character that cannot"))
      message += " (a tab, or a value that needs quotes?)";
    reject("{}:{}:{}: {}", file_, parser_.problem_mark.line + 1, parser_.problem_mark.column + 1, message);
  }

  std::string_view text_;
  std::string_view file_;
  yaml_parser_t parser_;
  yaml_event_t event_{};
};

}  // namespace

class YamlDocument::Builder {
 public:
  Builder(YamlDocument& document, std::size_t file_size, RepeatedKeys repeated)
      : document_(document),
        repeated_(repeated),
        alias_limit_(std::min(kYamlAliasAllowance + kYamlAliasFactor * file_size, std::size_t{1} << 30)) {}

  void take(const yaml_event_t& event) {
    Cell cell = {
        .line = static_cast<std::uint32_t>(event.start_mark.line + 1),
        .column = static_cast<std::uint16_t>(std::min<std::size_t>(event.start_mark.column + 1, 65535))};
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return add_scalar(cell, event);
      case YAML_ALIAS_EVENT:
        return add_alias(cell, view_of(event.data.alias.anchor));
      case YAML_SEQUENCE_START_EVENT:
        return open(cell, Kind::sequence, view_of(event.data.sequence_start.anchor));
      case YAML_MAPPING_START_EVENT:
        return open(cell, Kind::mapping, view_of(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        return close();
      default:
        return;
    }
  }

 private:
  // A node with what it would come to if its aliases were written out.
  struct Measured {
    Cell cell;
    std::size_t bytes = 2;
    std::size_t height = 0;
  };

  struct Open {
    Measured node;
    std::size_t first_child;  // In `pending_`.
    std::string anchor;
  };

  [[noreturn]] void refuse(const Cell& at, std::string_view message) const {
    Node(document_, at).reject(message);
  }

  static Kind scalar_kind(std::string_view text, std::string_view tag, bool unquoted) {
    if (tag.starts_with('!')) return Kind::tagged;
    if (tag.empty() ? !unquoted : tag == YAML_STR_TAG) return Kind::quoted;
    const bool null = text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
    return null ? Kind::null : Kind::plain;
  }

  void add_scalar(Cell cell, const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    cell.kind = scalar_kind(text, view_of(scalar.tag), scalar.style == YAML_PLAIN_SCALAR_STYLE);
    if (cell.kind == Kind::tagged && text.empty() && scalar.style == YAML_PLAIN_SCALAR_STYLE)
      refuse(cell, "this tag has no value after it; a value that starts with ! needs quotes");
    cell.begin = document_.texts_.size();
    cell.size = text.size();
    document_.texts_ += text;
    add({cell, text.size() + 3}, view_of(scalar.anchor));
  }

  void add_alias(const Cell& at, std::string_view name) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end()) {
      refuse(at, "this alias has no complete anchor above it; a value that starts with * needs quotes");
    }
    aliased_ += found->second.bytes;
    if (aliased_ > alias_limit_) {
      refuse(at, fmt::format("aliases expand to more than the limit of {} bytes", alias_limit_));
    }
    check_depth(at, found->second.height);
    add(found->second, {});
  }

  void check_depth(const Cell& at, std::size_t height) const {
    if (open_.size() + height > kMaxYamlDepth) {
      refuse(at, fmt::format("nested more than {} levels deep", kMaxYamlDepth));
    }
  }

  void open(Cell cell, Kind kind, std::string_view anchor) {
    check_depth(cell, 1);
    cell.kind = kind;
    open_.push_back({{.cell = cell, .height = 1}, pending_.size(), std::string(anchor)});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.node.cell.kind == Kind::mapping) settle_keys(closed.first_child);
    closed.node.cell.begin = document_.cells_.size();
    closed.node.cell.size = pending_.size() - closed.first_child;
    document_.cells_.insert(document_.cells_.end(), pending_.begin() + closed.first_child, pending_.end());
    pending_.resize(closed.first_child);
    add(closed.node, closed.anchor);
  }

  void add(const Measured& node, std::string_view anchor) {
    if (!anchor.empty()) anchors_.insert_or_assign(std::string(anchor), node);
    if (!open_.empty()) {
      Measured& parent = open_.back().node;
      parent.bytes += node.bytes;
      parent.height = std::max(parent.height, node.height + 1);
      pending_.push_back(node.cell);
    } else if (document_.root_.kind == Kind::null) {
      document_.root_ = node.cell;
    } else if (node.cell.kind != Kind::null) {
      refuse(node.cell, "a second document starts here; the file must hold one");
    }
  }

  bool is_merge(const Cell& key) const { return key.kind == Kind::plain && document_.text_of(key) == "<<"; }

  void append_merged(const Cell& source, bool list_allowed) {
    const auto first = document_.cells_.begin() + (source.kind >= Kind::sequence ? source.begin : 0);
    if (source.kind == Kind::mapping) {
      pending_.insert(pending_.end(), first, first + source.size);
    } else if (source.kind == Kind::sequence && list_allowed) {
      std::for_each_n(first, source.size, [this](const Cell& item) { append_merged(item, false); });
    } else {
      refuse(source, "<< takes a mapping, or a list of mappings");
    }
  }

  // Leaves the pairs from `first` on with distinct keys. A mapping's own keys win over merged ones.
  void settle_keys(std::size_t first) {
    const std::size_t own_end = pending_.size();
    for (std::size_t at = first; at < own_end; at += 2) {
      const Cell key = pending_[at];
      if (key.kind >= Kind::sequence) {
        refuse(key, "a key must be a single value; a value that starts with {{ needs quotes");
      }
      if (is_merge(key)) append_merged(Cell(pending_[at + 1]), true);
    }
    std::unordered_map<std::string_view, std::size_t> places;
    const bool large = pending_.size() - first > 32;
    if (large) places.reserve((pending_.size() - first) / 2);
    std::size_t end = first;
    for (std::size_t at = first; at < pending_.size(); at += 2) {
      if (is_merge(pending_[at])) continue;
      const std::string_view name = document_.text_of(pending_[at]);
      std::size_t place = large ? places.try_emplace(name, end).first->second : first;
      while (place < end && document_.text_of(pending_[place]) != name) place += 2;
      if (place == end) {
        end += 2;
      } else if (at < own_end) {
        note_repeat(pending_[place], pending_[at]);
      } else {
        continue;
      }
      pending_[place] = pending_[at];
      pending_[place + 1] = pending_[at + 1];
    }
    pending_.resize(end);
  }

  void note_repeat(const Cell& earlier, const Cell& later) {
    if (repeated_ == RepeatedKeys::refuse) {
      refuse(later,
             fmt::format("the key {} is already on line {}", quote(document_.text_of(later)), earlier.line));
    }
    document_.overridden_.push_back(earlier);
  }

  YamlDocument& document_;
  RepeatedKeys repeated_;
  std::size_t alias_limit_;
  std::size_t aliased_ = 0;
  std::vector<Open> open_;
  std::vector<Cell> pending_;  // The children so far of each open collection.
  std::unordered_map<std::string, Measured> anchors_;
};

YamlDocument::YamlDocument(std::string_view text, std::string_view file, RepeatedKeys repeated)
    : file_(file) {
  texts_.reserve(text.size());
  YamlEvents events(text, file);
  Builder builder(*this, text.size(), repeated);
  for (const auto* event = &events.next(); event->type != YAML_STREAM_END_EVENT; event = &events.next()) {
    builder.take(*event);
  }
}

}  // namespace interlock
