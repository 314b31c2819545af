#include "frr/session.hpp"

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

constexpr std::string_view kFunctions = R"sh(
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap exit HUP PIPE TERM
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
  trap '' PIPE
  printf '%s\n%s\n' "$1" "vty$mark" >&7 2> /dev/null
  sed "/^% Unknown command: vty$mark/q" <&8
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
  exchange(fmt::format("mark={}\n{}{}printf '\\n%s 0\\n' $mark\n", mark_, preamble, kFunctions), deadline);
}

bool Session::usable(remote::Deadline deadline) {
  if (!channel_) return false;
  if (exchange("vtysh_is_current; printf '\\n%s %d\\n' $mark $?\n", deadline).status != 0) retire_vtysh();
  return true;
}

// The output is collected before it is sent, so that losing the connection does not stop the script half-way.
// A script that arrives cut short has an open quote, and does not start.
Ran Session::run(const std::string& script, remote::Deadline deadline) {
  return exchange(
      fmt::format("printf '%s\\n' \"$( (eval {}) < /dev/null 2>&1; printf '\\n%s %d' $mark $?)\"\n",
                  remote::shell_quote(script + "\n")),
      deadline);
}

void Session::start_vtysh(remote::Deadline deadline) {
  if (vtysh_waits_) return;
  const Ran started = exchange("start_vtysh; (vty enable); printf '\\n%s 0\\n' $mark\n", deadline);
  if (!answer_in(started.output)) fail(Error::Kind::failed, "cannot run vtysh: {}", trimmed(started.output));
  vtysh_waits_ = true;
}

// vtysh echoes each command after its prompt, as on a terminal. Its complaint about a word that is no command
// shows where the answer ends.
std::optional<std::string> Session::answer_in(std::string_view printed) {
  const std::size_t marked = printed.rfind("\n% Unknown command: vty" + mark_);
  if (marked == std::string_view::npos || marked == 0) {
    retire_vtysh();
    return std::nullopt;
  }
  printed = printed.substr(0, printed.rfind('\n', marked - 1) + 1);
  return std::string(printed.substr(printed.find('\n') + 1));
}

Ran Session::exchange(const std::string& lines, remote::Deadline deadline) {
  if (!channel_) throw remote::NoAnswer("the connection was lost");
  auto channel = std::move(channel_);
  channel->send(lines, deadline);
  Ran ran = {.output = channel->receive_until("\n" + mark_ + " ", deadline)};
  ran.status = std::stoi(channel->receive_until("\n", deadline));
  channel_ = std::move(channel);
  return ran;
}

}  // namespace interlock::frr
