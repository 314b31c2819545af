#include "server/children.hpp"

#include <csignal>
#include <fstream>
#include <thread>

#include "base/error.hpp"
#include "p4/syntax/source.hpp"

namespace interlock::server {
namespace {

constexpr std::size_t kMostChildren = 12;
constexpr std::size_t kMostChildrenOfOne = 4;
constexpr int kChildGigabytes = 4;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kReservesTerabytes = true;
#else
constexpr bool kReservesTerabytes = false;
#endif

// It is removed with the last copy of the pointer.
std::shared_ptr<const Path> folder_with(const std::map<std::string, std::string>& files) {
  std::string name = std::filesystem::temp_directory_path() / "interlock-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_system("cannot make a temporary folder");
  std::shared_ptr<const Path> folder(new Path(std::filesystem::canonical(name)), [](const Path* made) {
    std::error_code ignored;
    remove_all(*std::unique_ptr<const Path>(made), ignored);
  });
  for (const auto& [path, text] : files) {
    std::error_code reported_by_the_write;
    create_directories((*folder / path).parent_path(), reported_by_the_write);
    if (!(std::ofstream(*folder / path) << text).flush()) reject("cannot save a file named {}", quote(path));
  }
  return folder;
}

std::string without_text(std::string_view text, const std::string& unwanted) {
  std::string kept;
  for (std::size_t at = 0; (at = text.find(unwanted)) != std::string_view::npos;
       text.remove_prefix(at + unwanted.size()))
    kept += text.substr(0, at);
  return kept += text;
}

// The answer is no object if the child gave none.
Children::Result collect(const Process& process, const Path& folder, const Path& workspace,
                         const std::string& file) try {
  const std::string output = read_all(process.output, "its output", kMaxProcessOutput);
  return {Json::parse(without_text(without_text(output, folder / ""), workspace / ""), nullptr, false),
          !file.empty() && exists(folder / file) ? read_file(folder / file) : ""};
} catch (const std::exception&) {
  return {};
}

}  // namespace

void Children::Child::stop(const std::string& reason) {
  stopped_because = reason;
  process->signal(SIGKILL);
}

void Children::require_room(const std::string& user) const {
  if (closed_) fail(Error::Kind::unavailable, "the server is stopping");
  const std::size_t own =
      std::ranges::count(running_, user, [](const Child& child) { return child.errand->user; });
  if (running_.size() >= kMostChildren || own >= kMostChildrenOfOne)
    fail(Error::Kind::unavailable, "the server is working on too many plans and programs; try again soon");
}

Launch Children::launch_of(const Errand& errand, const Path& folder) const {
  using enum Launch::Stream;
  // A child that outlived a server that was killed would start another.
  // Unless the server is named, a child would ignore the token and come as the workspace's owner.
  Launch launch = {.arguments = {"setpriv", "--pdeathsig=KILL", "prlimit", "--core=0"},
                   .environment = Environment{{"PATH", own_environment()["PATH"]},
                                              {"INTERLOCK_SERVER", "local"},
                                              {"INTERLOCK_TOKEN", errand.token ? *errand.token : "none"}},
                   .input = discard,
                   .errors = discard};
  if (!kReservesTerabytes)
    launch.arguments.push_back(fmt::format("--as={}", std::int64_t{kChildGigabytes} << 30));
  launch.arguments.insert(launch.arguments.end(), {own_program(), "-C", workspace_, "--json"});
  for (const std::string& argument : errand.arguments)
    launch.arguments.push_back(argument.starts_with('@') ? (folder / argument.substr(1)).string() : argument);
  return launch;
}

Async<Children::Result> Children::run(Errand errand) {
  require_room(errand.user);
  const std::shared_ptr<const Path> folder = folder_with(errand.files);
  const Process process(launch_of(errand, *folder));
  Pending<std::shared_ptr<Result>> ended(loop_);
  const std::jthread reader([&, deliver = ended.deliverer()] {
    deliver(std::make_shared<Result>(collect(process, *folder, workspace_, errand.result_file)));
  });
  const auto child = running_.insert(running_.end(), {&errand, &process});
  Loop::Timer timer;
  if (const auto limit = errand.time_limit)
    timer = loop_.after(*limit, [=] { child->stop(fmt::format("it took over {} s", to_seconds(*limit))); });

  const std::shared_ptr<Result> result = co_await ended;
  const std::string reason = child->stopped_because;
  running_.erase(child);
  if (result->answer.is_object()) co_return std::move(*result);
  if (!reason.empty()) throw Error(Error::Kind::failed, reason);
  fail(Error::Kind::failed, "it gave no answer, and may need over {} GB of memory", kChildGigabytes);
}

void Children::stop(const std::string& tag, const std::string& reason) {
  for (Child& child : running_) {
    if (child.errand->tag == tag) child.stop(reason);
  }
}

void Children::stop_all() {
  closed_ = true;
  for (Child& child : running_) child.stop("the server was stopped");
}

std::string diagnostics_of(std::string_view message, const std::map<std::string, std::string>& files) {
  const p4::Diagnostic found = p4::diagnostic_in(message);
  Json diagnostic = {{"line", 0}, {"column", 0}, {"message", message.substr(0, message.find('\n'))}};
  if (files.contains(found.file))
    diagnostic = {
        {"file", found.file}, {"line", found.line}, {"column", found.column}, {"message", found.message}};
  return to_text({{"diagnostics", Json::array({diagnostic})}});
}

}  // namespace interlock::server
