#include "remote/ssh.hpp"

#include <fmt/ranges.h>
#include <pwd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::remote {
namespace {

// Answers ssh's prompts from files that exist only in the server's memory. An ssh that forwards (-W)
// talks to a jump host, which must not get the device's password.
constexpr std::string_view kAskpass = R"(#!/bin/sh
case $1 in
  "Enter passphrase"*) answer=$INTERLOCK_passphrase ;;
  *[Pp]assword*)
    answer=$INTERLOCK_password
    grep -qaz -e '^-[a-zA-Z]*W' /proc/$PPID/cmdline && answer=$INTERLOCK_jump_password ;;
esac
[ -n "$answer" ] && exec cat "$answer"
)";

// These come before the user's own configuration, and so overrule it.
constexpr std::string_view kFixedOptions = R"(NoHostAuthenticationForLocalhost no
ControlPath none
RequestTTY no
RemoteCommand none
ClearAllForwardings yes
ForwardAgent no
ForwardX11 no
NumberOfPasswordPrompts 1
LogLevel INFO
)";

// These come after it.
constexpr std::string_view kDefaultOptions =
    "ConnectTimeout 15\nServerAliveInterval 15\nServerAliveCountMax 4\n";

// As ssh finds it, which is not by $HOME.
Path ssh_folder() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer;
  ::getpwuid_r(::getuid(), &entry, buffer.data(), buffer.size(), &found);
  return Path(found != nullptr ? entry.pw_dir : "/") / ".ssh";
}

// A path as a value in ssh's configuration. Most options expand what follows a %; Include expands globs.
std::string path_value(const Path& path, std::string_view special, char escape) {
  std::string value = "\"";
  for (const char c : path.string()) {
    if (c == '"' || c == '\n' || c == '\r' || c == '\0')
      reject("ssh cannot use the path {}", quote(path.string()));
    if (special.find(c) != std::string_view::npos) value += escape;
    value += c;
  }
  return value + '"';
}

std::string plain_setting(std::string value, std::string_view name, std::string_view others) {
  if (!is_plain(value, others)) reject("{} is not a valid {}", quote(value), name);
  return value;
}

Path existing_file(const Endpoint& endpoint, std::string_view name) {
  Path path = endpoint.path(name);
  if (!path.empty() && !std::filesystem::exists(path)) reject("{} {} does not exist", name, path.string());
  return path;
}

// A private file named by its content, as a path within the workspace.
Path support_file(const device::Access& access, std::string_view kind, std::string_view content) {
  static std::mutex writing;
  const std::scoped_lock lock(writing);
  Path name = fmt::format(".interlock/ssh/{}-{:x}", kind, std::hash<std::string_view>()(content));
  const Path path = access.workspace / name;
  if (::access(path.c_str(), X_OK) != 0) {
    std::filesystem::create_directories(path.parent_path());
    write_file(path, content, Privacy::owner_only);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }
  return name;
}

}  // namespace

Ssh::Ssh(const Endpoint& endpoint, std::optional<int> default_port)
    : access_(endpoint.access()), host_(plain_setting(endpoint.host(), "host", "._:%-")) {
  if (const auto port = endpoint.port() ? endpoint.port() : default_port) {
    options_.push_back(fmt::format("-p{}", *port));
  }
  if (const std::string user = endpoint.text("username"); !user.empty()) {
    options_.push_back("-l" + plain_setting(user, "username", "._@+:\\-"));
  }
  if (const std::string jump = endpoint.text("jump"); !jump.empty()) {
    options_.push_back("-J" + plain_setting(jump, "jump", "._@:,[]-"));
  }
  for (const char* name : {"password", "jump_password", "passphrase"}) {
    if (std::string answer = endpoint.password(name); !answer.empty())
      answers_.emplace(name, std::move(answer));
  }

  // Options go in a file because ssh hands that, and no -o, to the ssh that it starts for a jump host.
  auto out = std::back_inserter(configuration_);
  fmt::format_to(out, "{}BatchMode {}\nStrictHostKeyChecking {}\n", kFixedOptions,
                 answers_.empty() ? "yes" : "no",
                 endpoint.flag("accept_new_host_keys").value_or(false) ? "accept-new" : "yes");
  if (const auto seconds = endpoint.number("connect_timeout")) {
    fmt::format_to(out, "ConnectTimeout {:.0f}\n", std::ceil(*seconds));
  }
  if (const Path key = existing_file(endpoint, "ssh_key"); !key.empty()) {
    fmt::format_to(out, "IdentityFile {}\nIdentitiesOnly yes\n", path_value(key, "%", '%'));
    trusted_files_.push_back(key);
  }
  const Path known_hosts = endpoint.path("known_hosts");
  if (!known_hosts.empty()) fmt::format_to(out, "UserKnownHostsFile {}\n", path_value(known_hosts, "%", '%'));
  static const Path kOwnFolder = ssh_folder();
  trusted_files_.push_back(known_hosts.empty() ? kOwnFolder / "known_hosts" : known_hosts);
  const Path given = existing_file(endpoint, "ssh_config");
  for (const Path& path :
       given.empty() ? std::vector<Path>{kOwnFolder / "config", "/etc/ssh/ssh_config"} : std::vector{given}) {
    fmt::format_to(out, "Include {}\n", path_value(path, "*?[", '\\'));
    trusted_files_.push_back(path);
  }
  configuration_ += kDefaultOptions;
}

std::string Ssh::identity() const {
  const auto agent = access_.environment.find("SSH_AUTH_SOCK");
  std::string identity = fmt::format("{} {} {} {} {}", host_, options_, configuration_, answers_,
                                     agent == access_.environment.end() ? "" : agent->second);
  for (const Path& path : trusted_files_) {
    std::error_code missing;
    identity +=
        fmt::format(" {}", std::filesystem::last_write_time(path, missing).time_since_epoch().count());
  }
  return identity;
}

Ssh::Login Ssh::login(const std::vector<std::string>& options, const std::string& command) const {
  Login login = {{.environment = access_.environment, .folder = access_.workspace}};
  // The path is relative because ssh puts it, unquoted, in the shell command that reaches a jump host.
  std::vector<std::string>& arguments = login.launch.arguments;
  arguments = {"ssh", "-F", support_file(access_, "config", configuration_)};
  arguments.insert(arguments.end(), options_.begin(), options_.end());
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), {"--", host_});
  if (!command.empty()) arguments.push_back(command);

  Environment& environment = *login.launch.environment;
  for (const auto& [name, answer] : answers_) {
    const int file = login.answers.emplace_back(::memfd_create("answer", MFD_CLOEXEC)).get();
    if (::write(file, answer.data(), answer.size()) < 0) fail_system("cannot pass the " + name + " to ssh");
    environment["INTERLOCK_" + name] = fmt::format("/proc/{}/fd/{}", ::getpid(), file);
  }
  if (!answers_.empty()) {
    environment["SSH_ASKPASS"] =
        std::filesystem::absolute(access_.workspace) / support_file(access_, "askpass", kAskpass);
    environment["SSH_ASKPASS_REQUIRE"] = "force";
  }
  return login;
}

std::unique_ptr<Channel> Ssh::open_subsystem(const std::string& name, Deadline deadline) const {
  return open(login({"-s"}, name).launch, deadline);
}

std::unique_ptr<Channel> Ssh::open_command(const std::string& command, Deadline deadline) const {
  return open(login({}, command).launch, deadline);
}

std::unique_ptr<Channel> Ssh::open(const Launch& launch, Deadline deadline) const {
  constexpr Duration kLongestPause{1600};
  for (Duration pause{100};; pause *= 2) {
    auto channel = std::make_unique<Channel>(launch, host_);
    try {
      channel->await(deadline);
      return channel;
    } catch (const NoAnswer&) {
      // An sshd that has many logins under way, as a jump host does, drops new ones before it greets them.
      const bool shed = mentions(channel->errors(), "kex_exchange_identification") &&
                        !mentions(channel->errors(), "Permission denied") &&
                        !mentions(channel->errors(), "verification failed") &&
                        !mentions(channel->errors(), "refused");
      if (!shed || pause > kLongestPause || pause >= time_until(deadline)) {
        fail(Error::Kind::unavailable, "cannot reach {} over ssh: {}", host_,
             time_until(deadline) > Duration(0) ? explain(channel->errors()) : "timed out");
      }
    }
    std::this_thread::sleep_for(pause);
  }
}

std::string Ssh::explain(std::string_view errors) {
  const auto lines = split(errors, "\r\n");
  const auto line_with = [&](std::string_view part) {
    return *std::ranges::find_if(lines, [&](std::string_view line) { return mentions(line, part); });
  };
  if (mentions(errors, "has changed and you have requested strict checking")) {
    return fmt::format("{} No credential was sent. If the change is expected, replace the key in known_hosts",
                       line_with("has changed and you"));
  }
  if (mentions(errors, "host key is known for")) {
    return fmt::format("{} Add its host key to known_hosts, or set accept_new_host_keys",
                       line_with("host key is known for"));
  }
  constexpr std::size_t kLinesShown = 4;  // A login banner may come before them.
  if (lines.empty()) return "the session ended at once";
  return fmt::format("{}", fmt::join(std::span(lines).last(std::min(lines.size(), kLinesShown)), "; "));
}

}  // namespace interlock::remote
