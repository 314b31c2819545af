#include "frr/session.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

constexpr std::string_view kFunctions = R"sh(
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap exit HUP TERM
trap : PIPE
start_vtysh() {
  exec 7>&- 8<&-
  rm -f "$scratch/in" "$scratch/out"
  mkfifo "$scratch/in" "$scratch/out" && : > "$scratch/started" || return
  frr -H "$scratch/history" < "$scratch/in" > "$scratch/out" 2>&1 &
  exec 7> "$scratch/in" 8< "$scratch/out"
}
vtysh_is_current() {
  for socket in "$sockets"/*.vty; do
    [ -S "$socket" ] && [ "$socket" -ot "$scratch/started" ] || return
  done
}
vty() {
  printf '%s\n' "$@" "vty$mark.end" >&7 2> /dev/null
  sed "/^% Unknown command: vty$mark.end/q" <&8
}
)sh";

std::string name_setting(const remote::Endpoint& endpoint, std::string_view setting) {
  std::string name = endpoint.text(setting);
  if (!name.empty() && !remote::is_plain(name, "._-")) reject("{} is not a valid {}", quote(name), setting);
  return name;
}

}  // namespace

std::string Session::preamble(const remote::Endpoint& endpoint) {
  std::string prefix;
  if (endpoint.flag("sudo").value_or(endpoint.flag("enable").value_or(false))) {
    // sudo hands its prompt to the askpass program, so printenv answers with the variable of that name.
    const std::string password = endpoint.password("enable_password");
    prefix = password.empty()
                 ? "sudo -n -- "
                 : fmt::format("answer={} SUDO_ASKPASS=$(command -v printenv) sudo -A -p answer -- ",
                               remote::shell_quote(password));
  }
  if (const std::string netns = name_setting(endpoint, "netns"); !netns.empty())
    prefix += "ip netns exec " + netns + " ";
  const std::string pathspace = name_setting(endpoint, "pathspace");
  return fmt::format(
      "privileged() {{ {}\"$@\"; }}\nfrr() {{ privileged vtysh {}\"$@\"; }}\nsockets=/var/run/frr/{}\n",
      prefix, pathspace.empty() ? "" : "-N " + pathspace + " ", pathspace);
}

Session::Session(const remote::Ssh& ssh, const std::string& preamble, remote::Deadline deadline)
    : channel_(ssh.open_command("echo; exec sh", deadline)), mark_(remote::random_word()) {
  exchange(fmt::format("mark={}\n{}{}", mark_, preamble, kFunctions), deadline);
  scratch_ = exchange(R"(printf %s "$scratch")", deadline).output;
}

// A router that has rebooted or been cut off may not have closed the connection.
bool Session::usable(remote::Deadline deadline) {
  constexpr Duration kTrustedFor = std::chrono::seconds(1);
  vtysh_checked_ = false;
  if (!channel_ || !channel_->open()) return false;
  if (remote::time_until(last_heard_) < -kTrustedFor) exchange(":", deadline);
  return true;
}

// The output is collected before it is sent, so that losing the connection does not stop the script half-way.
Ran Session::run(const std::string& script, remote::Deadline deadline) {
  return exchange(
      fmt::format(R"(output=$( (eval {}) < /dev/null 2>&1; status=$?; echo .; exit $status); status=$?; )"
                  R"(printf %s "${{output%.}}"; return $status)",
                  remote::shell_quote(script + "\n")),
      deadline);
}

void Session::start_vtysh(remote::Deadline deadline) {
  if (vtysh_waits_) return;
  const Ran started = exchange("start_vtysh; vty enable", deadline);
  if (answers_in(started.output).empty())
    fail(Error::Kind::failed, "cannot run vtysh: {}", trimmed(started.output));
  vtysh_waits_ = vtysh_checked_ = true;
}

void Session::retire_vtysh() {
  vtysh_waits_ = false;
  facts.clear();
}

// It starts no subshell, since on a router's small processor that would cost more than the commands.
std::vector<std::string> Session::ask(const std::vector<std::string>& commands, const Around& around,
                                      remote::Deadline deadline) {
  start_vtysh(deadline);
  std::vector<std::string> words;
  std::ranges::transform(commands, std::back_inserter(words), remote::shell_quote);
  const Ran ran = exchange(
      fmt::format("{}{} && vty {}\n{}", std::exchange(vtysh_checked_, true) ? "" : "vtysh_is_current && ",
                  around.before, fmt::join(words, " vty$mark "), around.after),
      deadline);
  std::vector<std::string> answers = answers_in(ran.output);
  if (answers.size() < commands.size()) retire_vtysh();
  return answers;
}

// vtysh echoes each command after its prompt, as on a terminal. Its complaint about a word that is no command
// shows where an answer ends.
std::vector<std::string> Session::answers_in(std::string_view printed) const {
  const std::string complaint = "\n% Unknown command: vty" + mark_;
  std::vector<std::string> answers;
  for (std::size_t end = printed.find(complaint); end != std::string_view::npos;
       end = printed.find(complaint)) {
    std::string_view answer = printed.substr(0, end);
    answer = answer.substr(0, answer.rfind('\n') + 1);
    answers.emplace_back(answer.substr(answer.find('\n') + 1));
    printed.remove_prefix(std::min(printed.find('\n', end + 1), printed.size() - 1) + 1);
  }
  return answers;
}

// The shell reads the whole of a function before it runs any of it, so what arrives cut short does not start.
Ran Session::exchange(const std::string& lines, remote::Deadline deadline) {
  if (!channel_) throw remote::NoAnswer("the connection was lost");
  auto channel = std::move(channel_);
  channel->send(fmt::format("step() {{\n{}\n}}; step; printf '\\n%s %d\\n' $mark $?\n", lines), deadline);
  Ran ran = {.output = channel->receive_until("\n" + mark_ + " ", deadline)};
  ran.status = std::stoi(channel->receive_until("\n", deadline));
  channel_ = std::move(channel);
  last_heard_ = remote::deadline_in(Duration(0));
  return ran;
}

}  // namespace interlock::frr
