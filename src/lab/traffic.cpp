#include "lab/traffic.hpp"

#include <fcntl.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "lab/entry.hpp"
#include "remote/text.hpp"

namespace interlock::lab {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Of the node being visited: its first, which is its loopback's if that has one.
in_addr own_address(std::string_view device) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) fail_system("cannot list addresses");
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner(first, ::freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) continue;
    const in_addr address = reinterpret_cast<const sockaddr_in*>(entry->ifa_addr)->sin_addr;
    if (ntohl(address.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET) return address;
  }
  reject("{} has no IPv4 address", device);
}

Descriptor udp_socket(in_addr address) {
  Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const sockaddr_in local = {AF_INET, 0, address};
  if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&local), sizeof local) != 0)
    fail_system("cannot open a UDP socket");
  return socket;
}

struct Stream {
  Descriptor receiver;
  sockaddr_in destination{};
  std::vector<Descriptor> senders;

  Stream(const Lab& lab, const Route& route, int flows) {
    {
      const Visit visit(lab, lab.node(route.to).id);
      receiver = udp_socket(own_address(route.to));
    }
    constexpr int kBuffer = 8 << 20;  // A pause of this process must not count as loss.
    ::setsockopt(receiver.get(), SOL_SOCKET, SO_RCVBUFFORCE, &kBuffer, sizeof kBuffer);
    socklen_t size = sizeof destination;
    ::getsockname(receiver.get(), reinterpret_cast<sockaddr*>(&destination), &size);
    const Visit visit(lab, lab.node(route.from).id);
    const in_addr source = own_address(route.from);
    while (std::ssize(senders) < flows) senders.push_back(udp_socket(source));
  }
};

class ForwardCounter {
 public:
  ForwardCounter(const Lab& lab, const std::string& device) {
    const Visit visit(lab, lab.node(device).id);
    file_ = Descriptor(::open("/proc/thread-self/net/snmp", O_RDONLY | O_CLOEXEC));
    since_last();
  }

  long since_last() {
    constexpr std::size_t kForwDatagrams = 6;
    std::array<char, 4096> text{};
    if (::pread(file_.get(), text.data(), text.size() - 1, 0) <= 0)
      fail_system("cannot count forwarded packets");
    const long now =
        std::stol(std::string(remote::split(remote::split(text.data(), "\n").at(1), " ").at(kForwDatagrams)));
    return now - std::exchange(last_, now);
  }

 private:
  Descriptor file_;
  long last_ = 0;
};

class Meter {
 public:
  Meter(const Lab& lab, const Traffic& traffic) : traffic_(traffic), packet_(traffic.size) {
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
    for (const Route& route : traffic.routes) {
      epoll_event event = {EPOLLIN, {.u64 = streams_.size()}};
      ::epoll_ctl(arrivals_.get(), EPOLL_CTL_ADD,
                  streams_.emplace_back(lab, route, traffic.flows).receiver.get(), &event);
    }
    for (const std::string& device : traffic.watched) counters_.emplace_back(lab, device);
    result_.by_route.resize(streams_.size());
  }

  // A round is one packet on each route. Those missed in a long pause are skipped, not sent in a burst.
  void send_due(Clock::duration elapsed) {
    const auto interval = static_cast<std::uint32_t>(elapsed / traffic_.interval);
    while (result_.by_interval.size() <= interval) next_interval();
    std::memcpy(packet_.data(), &interval, sizeof interval);
    constexpr long kLongestBurst = 50;
    const auto due = static_cast<long>(std::chrono::duration<double>(elapsed).count() * traffic_.rate) + 1;
    for (round_ = std::max(round_, due - kLongestBurst); round_ < due; ++round_) {
      for (std::size_t route = 0; route < streams_.size(); ++route) {
        const Stream& stream = streams_[route];
        ::sendto(stream.senders[round_ % traffic_.flows].get(), packet_.data(), packet_.size(), 0,
                 reinterpret_cast<const sockaddr*>(&stream.destination), sizeof stream.destination);
        ++result_.by_route[route].sent;
        ++result_.by_interval[interval].sent;
      }
    }
  }

  void receive(Duration wait) {
    std::array<epoll_event, 256> events;
    const int ready =
        ::epoll_wait(arrivals_.get(), events.data(), events.size(), static_cast<int>(wait.count()));
    for (const epoll_event& event : std::span(events).first(std::max(ready, 0))) {
      std::uint32_t interval = 0;
      while (::recv(streams_[event.data.u64].receiver.get(), &interval, sizeof interval, 0) > 0) {
        if (interval >= result_.by_interval.size()) continue;
        ++result_.by_route[event.data.u64].received;
        ++result_.by_interval[interval].received;
      }
    }
  }

  Measurement finish() {
    count_forwarded();
    const auto waiting = [&] { return std::ranges::any_of(result_.by_route, &Count::lost); };
    for (int polls = 0; polls < 100 && waiting(); ++polls) receive(10ms);
    return std::move(result_);
  }

 private:
  void next_interval() {
    if (!result_.by_interval.empty()) count_forwarded();
    result_.by_interval.emplace_back();
  }

  void count_forwarded() {
    auto& counts = result_.forwarded.emplace_back();
    for (ForwardCounter& counter : counters_) counts.push_back(counter.since_last());
  }

  const Traffic& traffic_;
  Descriptor arrivals_{::epoll_create1(EPOLL_CLOEXEC)};
  std::vector<Stream> streams_;
  std::vector<ForwardCounter> counters_;
  std::vector<char> packet_;
  long round_ = 0;
  Measurement result_;
};

}  // namespace

std::vector<Route> default_routes(const std::vector<Node>& nodes) {
  const bool between_hosts = std::ranges::count_if(nodes, &Node::host) >= 2;
  std::vector<std::string> ends;
  for (const Node& node : nodes) {
    if (between_hosts ? node.host : node.tier <= 1) ends.push_back(node.device);
  }
  if (ends.size() < 2) reject("the lab has no two hosts to send between; name two devices");
  std::vector<Route> routes;
  routes.reserve(ends.size());
  for (std::size_t at = 0; at < ends.size(); ++at)
    routes.push_back({ends[at], ends[(at + ends.size() / 2) % ends.size()]});
  return routes;
}

Measurement measure(const Lab& lab, const Traffic& traffic, const volatile std::sig_atomic_t& stop,
                    const std::function<void()>& started) {
  Meter meter(lab, traffic);
  started();
  const auto start = Clock::now();
  for (Clock::duration elapsed{}; elapsed < traffic.length && stop == 0; elapsed = Clock::now() - start) {
    meter.send_due(elapsed);
    meter.receive(1ms);
  }
  return meter.finish();
}

}  // namespace interlock::lab
