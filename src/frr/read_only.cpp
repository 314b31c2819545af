#include "frr/read_only.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "config/guard.hpp"
#include "config/line.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using config::Patterns;
using config::Words;

// ip takes any abbreviation, so `ip l s` sets a link. Only whole words are let through.
bool ip_only_reads(Words words) {
  static const Patterns kOptions = {"-4|-6|-j|-json|-p|-pretty|-br|-brief|-s|-stats|-d|-details|-o|-oneline"};
  static const Patterns kQueries = {
      "a|addr|address|l|link|r|route|n|neigh|neighbor|neighbour|rule|nexthop|vrf $",
      "a|addr|address|l|link|r|route|n|neigh|neighbor|neighbour|rule|nexthop|vrf show|list|get"};
  do {
    words.erase(words.begin());
  } while (kOptions.match(words));
  return kQueries.match(words);
}

bool is_status_file(std::string_view path) {
  static const Patterns kFiles = {
      "/etc/os-release|/etc/hostname|/proc/uptime|/proc/loadavg|/proc/meminfo|/proc/version"};
  const bool in_folder = path.starts_with("/proc/net/") || path.starts_with("/proc/sys/net/") ||
                         path.starts_with("/sys/class/net/");
  return kFiles.match({path}) || (in_folder && !remote::mentions(path, ".."));
}

bool program_only_reads(const Words& words) {
  static const Patterns kPrograms = {"uname|uptime|free|id|whoami|traceroute|tracepath",
                                     "date|hostname|ss|df $", "df -h $",
                                     "ss -s|-t|-u|-tn|-un|-tan|-ltn|-lun|-ltnp $"};
  if (words[0] == "ip") return ip_only_reads(words);
  if (words[0] == "cat")
    return words.size() > 1 && std::all_of(words.begin() + 1, words.end(), is_status_file);
  return words[0] == "ping" || kPrograms.match(words);
}

// Whoever is used to a shell writes vtysh -c 'show ...'.
std::string_view without_vtysh(std::string_view command) {
  constexpr std::string_view kStart = "vtysh -c ";
  if (!command.starts_with(kStart)) return command;
  command = trimmed(command.substr(kStart.size()));
  const bool quoted = command.size() > 1 && (command[0] == '"' || command[0] == '\'') &&
                      command.find(command[0], 1) == command.size() - 1;
  return quoted ? command.substr(1, command.size() - 2) : command;
}

}  // namespace

std::string read_only_script(std::string_view command) {
  command = without_vtysh(trimmed(command));
  Words words = config::words_of(command);
  const bool of_frr = !words.empty() && words[0].starts_with("sh") && config::is_read_only(command);
  if (of_frr) return "frr -c " + remote::shell_quote(command);
  if (words.empty() || command.find_first_of(";&|<>`$\n") != std::string_view::npos ||
      !program_only_reads(words)) {
    reject(
        "{} is not a read-only command. A linux device takes one `show` of FRR, `ip ... show`, ping, "
        "traceroute, uname, uptime and the like; write a function for anything else",
        quote(command));
  }
  if (words[0] == "ping") words.insert(words.begin() + 1, {"-c", "3"});  // A count that follows overrules it.
  std::string script = "privileged";
  for (const std::string_view word : words) script += " " + remote::shell_quote(word);
  return script;
}

}  // namespace interlock::frr
