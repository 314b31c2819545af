#include "p4switch/lab_switch.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <csignal>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "p4/run/control_plane.hpp"
#include "p4switch/control_socket.hpp"
#include "p4switch/splice.hpp"

namespace interlock::p4switch {
namespace {

// An image, ready to take packets.
struct Pipeline {
  explicit Pipeline(Image given) : image(std::move(given)) {
    if (image.text.empty()) return;
    design.emplace(program.emplace(image.text, image.name));
    target = p4::Switch::make(*design, nobody);
    p4::ControlPlane(*target).load(image.entries, image.entries_name);
  }

  Image image;
  std::optional<p4::Program> program;
  std::optional<p4::Design> design;
  p4::Observer nobody;
  std::unique_ptr<p4::Switch> target;
};

class LabSwitch {
 public:
  explicit LabSwitch(const Image& image) : pipeline_(std::make_unique<Pipeline>(image)) {}

  void connect(const Wiring& wiring) {
    const auto add = [&](std::int64_t number, const Port& port) {
      if (!ports_.emplace(number, &port).second) reject("port {} is given twice", number);
    };
    for (const std::string& port : wiring.ports) {
      const std::size_t sign = port.find('=');
      if (sign == std::string::npos) reject("--port {}: expected NUMBER=INTERFACE", port);
      add(p4::parse_count(port.substr(0, sign)),
          plain_.emplace_back(Port::on_interface(port.substr(sign + 1))));
    }
    for (const std::string& name : wiring.inline_interfaces) {
      const std::int64_t first = 2 * std::ssize(splices_);
      const Splice& splice = splices_.emplace_back(name);
      add(first, splice.wire());
      add(first + 1, splice.host());
    }
    if (ports_.empty()) reject("a switch needs --port or --inline");
  }

  // Returns once `stop` is readable.
  void forward(const Descriptor& stop) {
    constexpr int kBurst = 64;
    std::vector<pollfd> watched;
    watched.reserve(ports_.size() + 1);
    for (const auto& [number, port] : ports_) watched.push_back({port->descriptor(), POLLIN});
    watched.push_back({stop.get(), POLLIN});
    while (poll(watched.data(), watched.size(), -1) < 0 || watched.back().revents == 0) {
      auto state = watched.begin();
      for (const auto& [number, port] : ports_) {
        const bool ready = state++->revents != 0;
        for (int count = 0; ready && count < kBurst; ++count) {
          std::optional<Frame> frame = port->receive();
          if (!frame) break;
          handle(number, std::move(*frame));
        }
      }
    }
  }

  // Only the one thread that calls this replaces the pipeline.
  Json answer(const Json& request) {
    const std::string verb = request.at("do");
    if (verb == "read") return pipeline_->image;
    if (verb != "show") {
      auto next = std::make_unique<Pipeline>(request.at("image").get<Image>());
      const std::scoped_lock lock(mutex_);
      if (verb == "load") std::swap(pipeline_, next);
      return Json::object();
    }
    const std::scoped_lock lock(mutex_);
    return {{"program", pipeline_->image.name},
            {"received", received_},
            {"sent", sent_},
            {"faults", faults_},
            {"last_fault", last_fault_},
            {"counters", pipeline_->target ? pipeline_->target->counters() : Json::object()}};
  }

 private:
  void handle(std::int64_t port, Frame frame) {
    const std::scoped_lock lock(mutex_);
    ++received_;
    if (!pipeline_->target) return;
    try {
      const auto size = std::ssize(frame.bytes);
      for (p4::Packet& packet : pipeline_->target->process({port, std::move(frame.bytes)})) {
        Frame leaving{std::move(packet.bytes), frame.offload};
        // Headers that the program added or removed lie before the segments' own.
        if (leaving.offload.segmentation != 0)
          leaving.offload.checksum_start += std::ssize(leaving.bytes) - size;
        leaving.offload.header_length = 0;
        if (const auto exit = ports_.find(packet.port); exit != ports_.end() && exit->second->send(leaving))
          ++sent_;
      }
    } catch (const Error& error) {
      ++faults_;
      last_fault_ = error.what();
    }
  }

  std::deque<Port> plain_;
  std::deque<Splice> splices_;
  std::map<std::int64_t, const Port*> ports_;
  std::mutex mutex_;
  std::unique_ptr<Pipeline> pipeline_;
  std::uint64_t received_ = 0, sent_ = 0, faults_ = 0;
  std::string last_fault_;
};

Descriptor watch_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

}  // namespace

Json run_switch(const Wiring& wiring, const Image& image, const std::function<void(std::string_view)>& say) {
  LabSwitch lab_switch(image);
  const Descriptor stop = watch_signals();
  std::optional<ControlSocket> socket;
  if (wiring.socket) socket.emplace(*wiring.socket);
  lab_switch.connect(wiring);
  {
    const std::jthread control([&](const std::stop_token& token) {
      while (socket && !token.stop_requested()) {
        socket->serve(std::chrono::milliseconds(200),
                      [&](const Json& request) { return lab_switch.answer(request); });
      }
    });
    say("Forwarding; interrupt to stop");
    lab_switch.forward(stop);
  }
  return lab_switch.answer({{"do", "show"}});
}

}  // namespace interlock::p4switch
