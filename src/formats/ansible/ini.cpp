// Ansible's INI inventories. Errors quote no value, since one may be a password.

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/ansible/hosts.hpp"
#include "formats/ansible/literal.hpp"

namespace interlock::formats::ansible {
namespace {

// Splits as a POSIX shell does. As in Ansible, a # outside quotes starts a comment even within a word.
std::vector<std::string> shell_words(std::string_view line, std::string_view where) {
  std::vector<std::string> words;
  bool between = true;
  char quote_mark = 0;
  for (std::size_t at = 0; at < line.size() && (quote_mark != 0 || line[at] != '#'); ++at) {
    const char c = line[at];
    const bool space = quote_mark == 0 && (c == ' ' || c == '\t');
    if (std::exchange(between, space) && !space) words.emplace_back();
    if (space) continue;
    const char next = at + 1 < line.size() ? line[at + 1] : '\0';
    if (c == '\\' && next != 0 && (quote_mark == 0 || (quote_mark == '"' && (next == '"' || next == '\\')))) {
      words.back() += line[++at];
    } else if (quote_mark == 0 ? c == '"' || c == '\'' : c == quote_mark) {
      quote_mark = quote_mark == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  if (quote_mark != 0) reject("{}: a quote on this line is not closed", where);
  return words;
}

bool is_group_name(std::string_view name) {
  return !name.empty() && name.find_first_of(":] \t") == std::string_view::npos;
}

class IniReader {
 public:
  explicit IniReader(Hosts& hosts) : hosts_(hosts), group_(&hosts.group("ungrouped", {})) {}

  void read_line(std::string_view line, std::string_view where) {
    if (line.empty() || line[0] == '#' || line[0] == ';') return;
    const std::string_view bare = trimmed(line.substr(0, line.find('#')));
    if (bare.starts_with('[') && bare.find(']') == bare.size() - 1) {
      start_section(bare.substr(1, bare.size() - 2), where);
    } else if (section_ == "vars") {
      const std::size_t equals = line.find('=');
      if (equals == std::string_view::npos) reject("{}: expected name=value", where);
      variables_.set(trimmed(line.substr(0, equals)), ini_value(trimmed(line.substr(equals + 1))));
    } else if (section_ == "children") {
      if (!is_group_name(bare)) reject("{}: expected the name of a group", where);
      hosts_.group(bare, where).parents.push_back(group_);
    } else {
      read_host(line, where);
    }
  }

  void end_section() {
    if (section_ == "vars") group_->variables.push_back(hosts_.keep(variables_.finish()));
  }

 private:
  void start_section(std::string_view title, std::string_view where) {
    end_section();
    const std::string_view name = title.substr(0, title.find(':'));
    section_ = name == title ? "hosts" : title.substr(name.size() + 1);
    if (!is_group_name(name) || (section_ != "hosts" && section_ != "vars" && section_ != "children")) {
      reject("{}: a section must read [group], [group:vars] or [group:children], without spaces", where);
    }
    group_ = &hosts_.group(name, where);
    group_->declared = group_->declared || section_ != "vars";
  }

  void read_host(std::string_view line, std::string_view where) {
    const std::vector<std::string> words = shell_words(line, where);
    if (words.empty()) return;
    const std::string& pattern = words[0];
    if (pattern.ends_with(':') && !pattern.ends_with("::"))
      reject("{}: a host's name cannot end with a colon", where);
    if (pattern == "---" || pattern.find_first_of("=,;") != std::string::npos ||
        (pattern[0] == '[' && pattern.find(']') == std::string::npos)) {
      reject("{}: expected a host or a [section]; variables go after a host, or under [group:vars]", where);
    }
    for (std::size_t index = 1; index < words.size(); ++index) {
      const std::string_view word = words[index];
      const std::size_t equals = word.find('=');
      if (equals == std::string_view::npos) {
        reject("{}: expected name=value as word {} of this host's line", where, index + 1);
      }
      variables_.set(word.substr(0, equals), ini_value(word.substr(equals + 1)));
    }
    hosts_.add_pattern(pattern, *group_, variables_.finish(), where);
  }

  Hosts& hosts_;
  Group* group_;
  std::string_view section_ = "hosts";
  ObjectBuilder variables_;
};

}  // namespace

void read_ini(std::string_view text, std::string_view file, Hosts& hosts) {
  IniReader reader(hosts);
  text = utf8_text(text, file);
  for (std::size_t line = 1; !text.empty(); ++line) {
    reader.read_line(trimmed(take_line(text)), fmt::format("{}:{}", file, line));
  }
  reader.end_section();
  hosts.expand();
  for (const Group& group : hosts.groups()) {
    if (!group.declared)
      reject("{}: the group {} is used here but has no section", group.where, quote(group.name));
  }
}

}  // namespace interlock::formats::ansible
