#include "p4switch/driver.hpp"

#include "base/error.hpp"
#include "p4switch/control_socket.hpp"
#include "p4switch/image.hpp"
#include "remote/backend.hpp"

namespace interlock::p4switch {
namespace {

using device::Action;
using device::Outcome;

Json ask_switch(const remote::Request& request, const Json& message) {
  const Json socket =
      request.secrets.resolve_all(request.call.record.attributes.get("p4_socket"), "p4_socket");
  if (!socket.is_string()) reject("it has no attribute p4_socket, which names its switch's control socket");
  return ask(request.job.access->workspace / socket.get<std::string>(), message,
             remote::time_until(request.deadline));
}

Image running_image(const remote::Request& request) { return ask_switch(request, {{"do", "read"}}); }

std::string load_command(const Image& image) {
  if (image.text.empty()) return "unload\n";
  return fmt::format("load {}{}{}\n", image.name, image.entries_name.empty() ? "" : " with ",
                     image.entries_name);
}

void propose(const remote::Request& request, device::Reply& reply) {
  const Json wanted = request.call.record.notes.get(kImageNote);
  const Image running = running_image(request);
  if (wanted.is_null()) reject("set its attribute p4_program to the program that its switch is to run");
  ask_switch(request, {{"do", "try"}, {"image", wanted}});
  reply.saved = to_text(running);
  reply.proposal = to_text(wanted);
  reply.outcome = running == wanted.get<Image>() ? Outcome::unchanged : Outcome::changed;
  if (reply.outcome == Outcome::changed) reply.commands = load_command(wanted);
}

// Loading what already runs would only clear its registers and counters.
void load(remote::Request& request, device::Reply& reply, const Image& image) {
  reply.outcome = Outcome::unchanged;
  if (running_image(request) == image) return;
  request.sent = true;
  ask_switch(request, {{"do", "load"}, {"image", image}});
  if (running_image(request) != image)
    fail(Error::Kind::failed, "the switch does not run the program that it was given");
  reply.outcome = Outcome::changed;
  reply.commands = load_command(image);
}

class SwitchBackend final : public remote::Backend {
 public:
  void serve(remote::Request& request, device::Reply& reply) override {
    const device::Job& job = request.job;
    reply.outcome = Outcome::unchanged;
    if (job.action == Action::probe || job.action == Action::confirm) {
      // Requests are served in turn, so an answer shows that all before it have ended.
      running_image(request);
    } else if (job.function.name == "exec" && job.arguments.value("command", "") == "show") {
      reply.output = ask_switch(request, {{"do", "show"}}).dump(2);
    } else if (job.function.name != "upgrade") {
      reject("a P4 lab switch takes only f_upgrade and the command `show`");
    } else if (job.action == Action::propose) {
      propose(request, reply);
    } else {
      load(request, reply,
           parse_json(job.action == Action::undo ? request.call.saved : request.call.proposal,
                      "the saved program"));
    }
  }
};

}  // namespace

std::unique_ptr<device::Driver> make_driver() {
  return remote::make_driver(std::make_unique<SwitchBackend>());
}

}  // namespace interlock::p4switch
