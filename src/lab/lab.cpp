#include "lab/lab.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.hpp"
#include "lab/convergence.hpp"
#include "lab/layout.hpp"
#include "remote/channel.hpp"
#include "remote/text.hpp"

namespace interlock::lab {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

std::string first_line(const Path& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

// The process whose /proc/PID/stat was copied to `record`, if that very process still runs.
std::optional<pid_t> recorded_process(const Path& record) {
  constexpr std::size_t kState = 0;
  constexpr std::size_t kStartTime = 19;
  const auto fields = [](std::string_view stat) {
    return remote::split(stat.substr(stat.rfind(')') + 1), " ");
  };
  const std::string then = first_line(record);
  if (fields(then).size() <= kStartTime) return std::nullopt;
  const pid_t pid = std::stoi(then);
  const std::string now = first_line(fmt::format("/proc/{}/stat", pid));
  const bool same = fields(now).size() > kStartTime && fields(now)[kStartTime] == fields(then)[kStartTime];
  return same && fields(now)[kState] != "Z" ? std::optional(pid) : std::nullopt;
}

void require_tools() {
  if (::geteuid() != 0) reject("a lab needs root, to make its namespaces; run the command under sudo");
  for (const auto& [program, package] : {std::pair{"/usr/lib/frr/bgpd", "frr"},
                                         {"/usr/sbin/sshd", "openssh-server"},
                                         {"/bin/ip", "iproute2"}}) {
    if (!fs::exists(program)) reject("a lab needs {}; install the package {}", program, package);
  }
}

}  // namespace

Json describe(const Node& node, const Options& options) {
  Json facts = {{"role", node.host ? "host" : "router"}};
  if (!options.bare) facts.update({{"asn", node.asn}, {"address", node.address}});
  return facts;
}

Lab::Lab(const Path& workspace)
    : workspace_(fs::absolute(workspace)), folder_(workspace_ / ".interlock" / "lab") {}

void Lab::start(const Plan& plan, const Options& options, Duration timeout) const {
  require_tools();
  stop();
  try {
    const remote::Deadline deadline = remote::deadline_in(timeout);
    lay_out(folder_, workspace_, plan, options);
    Process keeper({.arguments = {"unshare", "--pid", "--fork", "--kill-child", "--mount", "--net", "sh",
                                  "-c", "exec sh keeper.sh > log 2>&1"},
                    .environment = {{{"PATH", "/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"}}},
                    .folder = folder_,
                    .input = Launch::Stream::discard,
                    .output = Launch::Stream::discard});
    await_boot(plan, keeper, timeout);
    if (!options.bare) await_convergence(*this, plan, deadline);
    Json listing = Json::array();
    for (const Node& node : plan.nodes)
      listing.push_back(
          {node.device, node.id, node.host, node.tier, node.asn, options.bare ? "" : node.address});
    write_file(folder_ / "nodes.json", to_text(listing));
    keeper.detach();
  } catch (...) {
    stop();
    throw;
  }
}

void Lab::await_boot(const Plan& plan, Process& keeper, Duration timeout) const {
  const remote::Deadline deadline = remote::deadline_in(timeout);
  for (const Node& node : plan.nodes) {
    const Path home = folder_ / "nodes" / node.id;
    while (!init_of(node.id)) {
      if (keeper.wait(50ms)) {
        const Path log = fs::exists(folder_ / "log")
                             ? folder_ / "log"
                             : Path(fmt::format("/proc/self/fd/{}", keeper.errors.get()));
        fail(Error::Kind::unavailable, "cannot make the lab's namespaces: {}", trimmed(read_file(log)));
      }
      if (fs::exists(home / "failed") || remote::time_until(deadline) <= 0ms) {
        fail(Error::Kind::unavailable, "{} did not start: {}", node.device,
             fs::exists(home / "failed") ? trimmed(read_file(home / "log")) : "timed out");
      }
    }
  }
}

bool Lab::stop() const {
  const auto keeper = recorded_process(folder_ / "keeper");
  if (keeper) {
    const Descriptor watch(static_cast<int>(::syscall(SYS_pidfd_open, *keeper, 0)));
    if (::kill(*keeper, SIGKILL) != 0 && errno != ESRCH) fail_system("cannot stop the lab");
    // Process 1 of a namespace ends only after all the others.
    pollfd ended = {watch.get(), POLLIN, 0};
    if (watch) ::poll(&ended, 1, 60'000);
  }
  fs::remove_all(folder_);
  return keeper.has_value();
}

bool Lab::is_up() const { return fs::exists(folder_ / "nodes.json") && recorded_process(folder_ / "keeper"); }

std::vector<Node> Lab::nodes() const {
  if (!is_up()) reject("the lab is not up; start it with `interlock lab up`");
  std::vector<Node> nodes;
  for (const Json& row : parse_json(read_file(folder_ / "nodes.json"), "nodes.json")) {
    nodes.push_back({row.at(0), row.at(1), row.at(2), row.at(3), row.at(4), row.at(5)});
  }
  return nodes;
}

Node Lab::node(std::string_view device) const {
  const std::vector<Node> all = nodes();
  const auto found = std::ranges::find(all, device, &Node::device);
  if (found == all.end()) reject("the lab has no device {}", device);
  return *found;
}

std::optional<pid_t> Lab::init_of(std::string_view id) const {
  return recorded_process(folder_ / "nodes" / id / "init");
}

Descriptor Lab::network_of(std::string_view id) const {
  const auto keeper = recorded_process(folder_ / "keeper");
  if (!keeper) reject("the lab is not up; start it with `interlock lab up`");
  Descriptor network(
      ::open(fmt::format("/proc/{}/root/run/netns/{}", *keeper, id).c_str(), O_RDONLY | O_CLOEXEC));
  if (!network) fail_system(fmt::format("cannot enter the lab's node {}", id));
  return network;
}

}  // namespace interlock::lab
