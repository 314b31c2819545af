#include "frr/router.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/pushed.hpp"
#include "frr/daemons.hpp"
#include "frr/removal.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using remote::mentions;
using remote::shell_quote;

constexpr const char* kShowRunning = "show running-config";

std::string outcome_file(const std::string& write) { return R"("${TMPDIR:-/tmp}"/interlock-after-)" + write; }

bool lost_a_daemon(std::string_view answer) {
  return std::ranges::any_of(
      std::array{"Warning: closing connection", "Warning: connecting to", "vtysh: error reading"},
      [&](const std::string& sign) { return answer.starts_with(sign) || mentions(answer, "\n" + sign); });
}

// The waiting vtysh applies each line alone, while a new one applies its file as one change to FRR's policies
// and static routes. So a new one is started wherever a state between two lines could matter, and for the
// settings that vtysh itself would remember.
bool needs_new_vtysh(const std::vector<std::string>& commands) {
  static const config::Patterns kOfVtysh = {
      "hostname|domainname|service|username|banner|password|enable|frr|log"};
  static const config::Patterns kBatched = {"route-map|access-list", "ip|ipv6 route|prefix-list|access-list"};
  const auto count = [&](const config::Patterns& patterns) {
    return std::ranges::count_if(
        commands, [&](const auto& command) { return patterns.match(config::command_of(trimmed(command))); });
  };
  return count(kOfVtysh) > 0 || (count(kBatched) > 0 && commands.size() > 1);
}

// Each of FRR's daemons compares a list's new entry with all its others, so 3,000 take minutes. This is
// several times what that takes on a server's processor.
Duration time_for_lists(const std::vector<std::string>& commands, std::size_t lines_there) {
  static const config::Patterns kEntry = {"access-list", "ip|ipv6 prefix-list|access-list"};
  constexpr std::chrono::microseconds kComparison{200};
  const std::size_t entries = std::ranges::count_if(
      commands, [](const std::string& command) { return kEntry.match(config::words_of(command)); });
  return std::chrono::ceil<Duration>(kComparison * entries * (entries + lines_there));
}

// vtysh names each line that it or a daemon refuses, after the daemon's reason.
std::string refusal_in(std::string_view answer) {
  constexpr std::size_t kLinesShown = 8;
  auto lines = remote::split(answer, "\r\n");
  const bool refused = std::ranges::any_of(lines, [](std::string_view line) {
    return line.starts_with("line ") || line.starts_with("% Configuration failed") ||
           line.starts_with("% Can't open");
  });
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("% Unknown command: copy"); });
  lines.resize(std::min(lines.size(), kLinesShown));
  return refused ? fmt::to_string(fmt::join(lines, "\n")) : "";
}

}  // namespace

Session& Router::session() {
  if (!session_) {
    const remote::Ssh ssh(request_.endpoint);
    const std::string preamble = Session::preamble(request_.endpoint);
    session_ = connections_.take(ssh.identity() + preamble, remote::max_connections(*request_.job.access),
                                 request_.deadline,
                                 [&] { return std::make_unique<Session>(ssh, preamble, request_.deadline); });
  }
  return *session_;
}

Ran Router::look(const std::string& script) { return session().run(script, request_.deadline); }

// An operation holds a lock on its file while it runs. A probe that gets the lock writes to the file, which
// stops an operation that is still on its way.
std::string Router::operation_file() const {
  return fmt::format(R"("${{TMPDIR:-/tmp}}"/interlock-{}-{:x})", request_.call.operation,
                     config::checksum(request_.call.device));
}

std::string Router::lock_operation() const {
  return fmt::format("command exec 9>> {0} && flock -n 9 && [ ! -s {0} ]", operation_file());
}

// The shell that keeps the running configuration, given the command that shows it.
std::string Router::keeping(std::string_view show) const {
  if (outcome_file_.empty()) return ":";
  return fmt::format("(umask 077; set -C; {} '{}' > {}) 2> /dev/null", show, kShowRunning, outcome_file_);
}

void Router::keep_outcome(const std::string& write) { outcome_file_ = outcome_file(write); }

void Router::drop_outcome(const std::string& write) { look("rm -f " + outcome_file(write)); }

std::optional<std::string> Router::left_by(const std::string& write) {
  Ran ran = look(fmt::format("[ -O {0} ] && cat {0}", outcome_file(write)));
  if (!mentions(ran.output, "\nend\n") || lost_a_daemon(ran.output)) return std::nullopt;
  return std::move(ran.output);
}

Ran Router::write(const std::string& script) {
  Session& connected = session();
  request_.sent = true;
  return connected.run(
      fmt::format(
          "{0} || {{ echo cannot lock {1}; exit 1; }}\n(eval {2}); status=$?; {3}; rm -f {1}; exit $status",
          lock_operation(), operation_file(), shell_quote(script + "\n"), keeping("frr -c")),
      request_.deadline);
}

bool Router::operation_is_over() {
  return look(fmt::format("exec 9>> {} && flock -n 9 && echo over >&9", operation_file())).status == 0;
}

bool Router::still_connected() {
  try {
    return session_ && session_->run(":", remote::deadline_in(std::chrono::seconds(3))).status == 0;
  } catch (const remote::NoAnswer&) {
    return false;
  }
}

void Router::forget_daemons() {
  if (session_) session_->retire_vtysh();
}

std::string Router::show(const std::string& command) {
  for (int attempt = 0;; ++attempt) {
    auto answers = session().ask({command}, {}, request_.deadline);
    if (!answers.empty() && !lost_a_daemon(answers[0])) return std::move(answers[0]);
    forget_daemons();
    if (attempt > 0) fail(Error::Kind::failed, "vtysh lost its connection to FRR during `{}`", command);
  }
}

Json Router::show_json(const std::string& command) {
  Json parsed = Json::parse(show(command + " json"), nullptr, false);
  return parsed.is_discarded() ? Json() : parsed;
}

std::string Router::read() {
  std::string text = read_back_ ? *std::exchange(read_back_, std::nullopt) : show(kShowRunning);
  if (!trimmed(text).ends_with("\nend")) {
    fail(Error::Kind::failed, "vtysh did not show the running configuration: {}",
         trimmed(text).substr(0, 200));
  }
  lines_read_ = std::ranges::count(text, '\n');
  return text;
}

std::string Router::send(const std::vector<std::string>& commands) {
  request_.deadline += time_for_lists(commands, lines_read_);
  const std::string file = scratch_file("commands", fmt::to_string(fmt::join(commands, "\n")));
  if (!needs_new_vtysh(commands)) {
    session().start_vtysh(request_.deadline);
    request_.sent = true;
    auto answers = session().ask(
        {fmt::format("copy {}/commands running-config", session().scratch()), kShowRunning},
        {file + " && " + lock_operation(),
         fmt::format("[ $? = 0 ] && {}; exec 9>&-; rm -f {}", keeping("vty"), operation_file())},
        request_.deadline);
    if (answers.size() > 1 && !lost_a_daemon(answers[1])) read_back_ = std::move(answers[1]);
    return answers.empty() ? "vtysh did not run the commands to their end" : refusal_in(answers[0]);
  }
  const Ran ran = write(file + R"( && frr -f "$scratch/commands")");
  const std::string refusal = refusal_in(ran.output);
  // Status 1 is also that of a mere warning.
  return refusal.empty() && ran.status > 1 ? fmt::format("vtysh exited with {}: {}", ran.status, ran.output)
                                           : refusal;
}

void Router::save() {
  const std::string answer = show("write memory");
  const bool saved =
      (mentions(answer, "[OK]") || mentions(answer, "onfiguration saved to")) && !mentions(answer, "Can't");
  if (!saved) {
    fail(Error::Kind::failed,
         "the running configuration was changed but not saved (set `sudo`, or `save: false`): {}",
         trimmed(answer));
  }
}

std::vector<config::Line> Router::negations(const std::vector<config::Line>& lines) {
  return removal_commands(lines, [&](const std::string& text) {
    return look(scratch_file("check", text) + " && frr -C -f \"$scratch/check\"").output;
  });
}

// vtysh drops a stopped daemon's commands without a word, and saves a configuration that lacks all of its
// lines.
void Router::check(const config::Edit& edit) {
  const std::string daemons = fact("daemons", [&] { return show("show daemons"); });
  const config::Words running = config::words_of(daemons);
  const auto stopped = [&](const config::Line& line) {
    const std::string_view daemon = daemon_for(line);
    return !daemon.empty() && std::ranges::count(running, daemon) == 0;
  };
  if (const auto line = std::ranges::find_if(edit.additions, stopped); line != edit.additions.end()) {
    fail(Error::Kind::failed, "`{}` needs {}, which is not running", config::label(*line), daemon_for(*line));
  }
  if (!request_.endpoint.flag("save").value_or(true)) return;
  const std::string orphan = fact("orphan", [&] {
    const auto startup = config::Configuration::parse(show("show startup-config"));
    const auto line = std::ranges::find_if(startup.lines(), stopped);
    return line == startup.lines().end() ? "" : *line;
  });
  if (orphan.empty()) return;
  forget_daemons();
  fail(Error::Kind::failed,
       "{} is not running, so saving would drop `{}` from the startup configuration; start it, or set `save: "
       "false`",
       daemon_for(orphan), config::label(orphan));
}

std::string Router::fact(const std::string& name, const std::function<std::string()>& find) {
  if (const auto known = session().facts.find(name); known != session().facts.end()) return known->second;
  std::string found = find();
  return session().facts[name] = std::move(found);
}

std::string scratch_file(std::string_view name, std::string_view text) {
  return fmt::format("printf '%s\\n' {} > \"$scratch/{}\"", shell_quote(text), name);
}

bool pause(Duration time, remote::Deadline deadline) {
  if (remote::time_until(deadline) <= time) return false;
  std::this_thread::sleep_for(time);
  return true;
}

}  // namespace interlock::frr
