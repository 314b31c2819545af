#include "plugin/program_run.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <mutex>

#include "base/error.hpp"
#include "plugin/ansible.hpp"
#include "remote/ssh.hpp"
#include "remote/text.hpp"

namespace interlock::plugin {
namespace {

namespace fs = std::filesystem;

// ssh's arguments name their files relative to the workspace.
constexpr std::string_view kSshScript = R"(#!/bin/sh
cd "$INTERLOCK_WORKSPACE" && eval "exec $INTERLOCK_SSH_WORDS \"\$@\""
)";
constexpr std::string_view kInventoryScript =
    "#!/bin/sh\ncat \"$INTERLOCK_INVENTORY\" || exec \"$INTERLOCK_SSH\"\n";

// A library keeps no permissions, so every file of the copy may be run.
Path library_folder(const device::Job& job) {
  static std::mutex writing;
  const std::scoped_lock lock(writing);
  Path folder = fs::absolute(job.access->workspace) / ".interlock" / "programs" / job.library->digest();
  if (fs::exists(folder / "ssh")) return folder;
  const auto add = [&](const std::string& name, std::string_view content) {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, content, Privacy::owner_only);
    fs::permissions(folder / name, fs::perms::owner_all);
  };
  for (const auto& [name, content] : job.library->files()) add(name, content);
  add("inventory", kInventoryScript);
  add("ssh", kSshScript);  // Last, since it marks the copy as whole.
  return folder;
}

bool can_run(const device::Access& access, const std::string& program) {
  const auto runnable = [&](const Path& path) {
    return ::access((access.workspace / path).c_str(), X_OK) == 0;
  };
  if (program.find('/') != std::string::npos) return runnable(program);
  const auto path = access.environment.find("PATH");
  return path != access.environment.end() &&
         std::ranges::any_of(remote::split(path->second, ":"),
                             [&](std::string_view folder) { return runnable(Path(folder) / program); });
}

// An attribute that cannot be had is left out, so that only a program that wants it fails.
Json usable_attributes(remote::Request& request) {
  Json attributes = Json::object();
  for (const auto& member : request.call.record.attributes) {
    try {
      attributes[member.name()] = request.secrets.resolve_all(Json::parse(member.value), member.name());
    } catch (const Error&) {
      continue;
    }
  }
  return attributes;
}

}  // namespace

std::vector<std::string> locate_program(const remote::Request& request, std::vector<std::string> words) {
  const device::Library::Files& files = request.job.library->files();
  if (files.contains("functions/" + words.at(0))) words[0].insert(0, "functions/");
  for (std::string& word : words) {
    const std::string name = Path(word).lexically_normal();
    if (files.contains(name)) word = library_folder(request.job) / name;
  }
  if (!can_run(*request.job.access, words[0])) reject("there is no program {} to run", words[0]);
  return words;
}

ProgramRun::ProgramRun(remote::Request& request, const std::vector<std::string>& words,
                       const std::string& function)
    : launch_{locate_program(request, words), request.job.access->environment,
              request.job.access->workspace} {
  const Json given = {{"device", request.call.device},
                      {"function", function},
                      {"undo", request.job.action == device::Action::undo},
                      {"arguments", request.secrets.resolve_all(request.job.arguments, "an argument")},
                      {"attributes", usable_attributes(request)}};
  input_ = to_text(given) + "\n";
  Environment& environment = *launch_.environment;
  try {
    offer_ssh(request.endpoint, given);
  } catch (const Error& error) {
    // Only a program that logs in should fail for faulty connection settings.
    environment["INTERLOCK_SSH_WORDS"] =
        R"(sh -c 'echo "$0" >&2; exit 255' )" + remote::shell_quote(error.what());
  }
  const Path folder = library_folder(request.job);
  environment["INTERLOCK_WORKSPACE"] = fs::absolute(launch_.folder);
  environment["INTERLOCK_DEVICE"] = request.call.device;
  environment["INTERLOCK_FUNCTION"] = function;
  environment["INTERLOCK_SSH"] = folder / "ssh";
  configure_ansible(environment, folder / "inventory", folder / "ssh");
}

void ProgramRun::offer_ssh(const remote::Endpoint& endpoint, const Json& given) {
  Environment& environment = *launch_.environment;
  remote::Ssh::Login login = remote::Ssh(endpoint).login({}, "");
  shared_ = std::move(login.answers);
  environment = std::move(*login.launch.environment);
  environment["INTERLOCK_HOST"] = endpoint.host();
  std::string& words = environment["INTERLOCK_SSH_WORDS"] = "";
  for (auto word = login.launch.arguments.begin(); *word != "--"; ++word)
    words += remote::shell_quote(*word) + " ";
  // The first of two options holds, and Ansible turns passwords off unless it is to type them itself.
  if (!endpoint.password().empty()) {
    words +=
        "-oPasswordAuthentication=yes -oKbdInteractiveAuthentication=yes "
        "-oPreferredAuthentications=publickey,keyboard-interactive,password";
  }
  environment["INTERLOCK_INVENTORY"] = share(to_text(ansible_inventory(endpoint, given)));
}

// The path of a file that exists only in the server's memory, since it holds secrets.
std::string ProgramRun::share(std::string_view content) {
  const int file = shared_.emplace_back(::memfd_create("shared", MFD_CLOEXEC)).get();
  if (::write(file, content.data(), content.size()) < 0) fail_system("cannot pass the inventory on");
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file);
}

void ProgramRun::hold(const Path& file) {
  launch_.arguments.insert(launch_.arguments.begin(), {"flock", "--no-fork", file});
}

}  // namespace interlock::plugin
