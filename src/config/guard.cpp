#include "config/guard.hpp"

#include <algorithm>

#include "config/line.hpp"
#include "remote/secrets.hpp"
#include "remote/text.hpp"

namespace interlock::config {
namespace {

// What follows these, to the end of the line, is secret.
const Patterns kBeforeSecret = {"neighbor * password",
                                "enable password|secret",
                                "key-string",
                                "authentication-key",
                                "message-digest-key * md5",
                                "authentication string",
                                "isis|openfabric password",
                                "area-password|domain-password",
                                "snmp-server community",
                                "username * password|secret",
                                "username * privilege * password|secret",
                                "tacacs-server|radius-server key",
                                "pre-shared-key",
                                "tcp-md5-auth",
                                "authentication key-id * hash-algo * key"};

// The offset at which a line's secret starts.
std::optional<std::size_t> secret_start(std::string_view line) {
  const Words words = words_of(line);
  if (words.size() > 1 && words[0] == "password") return words[1].data() - line.data();
  for (auto start = words.begin(); start != words.end(); ++start) {
    if (*start == "description") break;
    constexpr std::ptrdiff_t kLongestPattern = 7;
    Words command(start, start + std::min(kLongestPattern, words.end() - start));
    if (command[0].starts_with('`')) command[0].remove_prefix(1);
    const auto name = kBeforeSecret.name(command);
    if (name && name->size() < command.size()) return command[name->size()].data() - line.data();
  }
  return std::nullopt;
}

bool may_hold_secret(std::string_view line) {
  return std::ranges::any_of(std::array{"password", "secret", "key", "auth", "snmp"},
                             [&](const char* word) { return line.find(word) != std::string_view::npos; });
}

}  // namespace

std::string mask_passwords(std::string_view text) {
  std::string masked;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const auto start = may_hold_secret(line) ? secret_start(line) : std::nullopt;
    masked.append(line.substr(0, start.value_or(line.size()))).append(start ? remote::kMask : "");
    masked.append(text.substr(line.size(), 1));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return masked;
}

bool is_read_only(std::string_view command) {
  static const Patterns kReads = {"show|sh|sho|display|ping|traceroute *"};
  static const Patterns kFilters = {"include|inc|i|exclude|begin|section|count|match|except|json|no-more"};
  const auto ends_command = [](unsigned char c) {
    return c < ' ' || c == 0x7F || c == ';' || c == '>' || c == '?';
  };
  const auto stages = remote::split(command, "|");
  if (stages.empty() || std::ranges::any_of(command, ends_command) || !kReads.match(words_of(stages[0])))
    return false;
  return std::all_of(stages.begin() + 1, stages.end(),
                     [](auto stage) { return kFilters.match(words_of(stage)); });
}

}  // namespace interlock::config
