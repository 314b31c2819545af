#include <thread>

#include "base/error.hpp"
#include "config/guard.hpp"
#include "config/push.hpp"
#include "plugin/driver.hpp"
#include "plugin/python_function.hpp"

namespace interlock::plugin {
namespace {

constexpr Duration kSettlingTime = std::chrono::seconds(1);

bool pushes_template(const remote::Request& request) {
  const device::Function& function = request.job.function;
  const Json& recipe = request.recipe(function);
  if (recipe.is_null()) return function.name == "push" || function.name == "sync_to";
  return function.kind == rollback::Kind::push && recipe.contains("template");
}

class PythonDrivers final : public remote::Backend {
 public:
  bool needs_links() const override { return true; }

  void serve(remote::Request& request, device::Reply& reply) override {
    const device::Action action = request.job.action;
    reply.outcome = device::Outcome::unchanged;
    if (action == device::Action::confirm) return;  // A command line has no provisional changes.
    if (action == device::Action::probe) return probe(request);
    if (action == device::Action::perform || action == device::Action::undo)
      workers_.take_overdue(request.call.device);
    if (!serve_built_in(request, reply)) run_python_function(request, reply, workers_, templates_);
  }

 private:
  // False if it is not one, or if the user has given it a way of their own.
  bool serve_built_in(remote::Request& request, device::Reply& reply) {
    const std::string& name = request.job.function.name;
    const bool reads = name == "exec" || name == "diff" || name == "sync_from";
    if (!pushes_template(request) && !(reads && request.recipe(request.job.function).is_null())) return false;
    const std::string command = name == "exec" ? request.job.arguments.value("command", "") : "";
    if (name == "exec" && !config::is_read_only(command)) {
      fail(Error::Kind::refused, "{} may change the device; only show, ping and traceroute are sent",
           quote(command));
    }
    PythonDevice device(request, workers_);
    if (device.has_method(name)) return false;
    config::Editor editor(request, reply, device, device.dialect());
    if (name == "exec") reply.output = config::mask_passwords(device.command(command));
    if (name == "diff") config::diff(editor, templates_);
    if (name == "sync_from") config::sync_from(editor, templates_);
    if (!reads) config::push(editor, templates_);
    return true;
  }

  void probe(remote::Request& request) {
    if (const std::shared_ptr<Worker> worker = workers_.take_overdue(request.call.device)) {
      try {
        return worker->await_overdue(remote::deadline_in(kSettlingTime));
      } catch (const remote::NoAnswer&) {
        if (worker->overdue()) {
          workers_.keep_overdue(request.call.device, worker);
          fail(Error::Kind::failed, "the device has not answered it yet");
        }
      }
    }
    // Its session is gone. Configuration lines are sent one at a time, each after the last one's answer, so a
    // device that answers and whose configuration stands still has none left. Other commands may run on.
    if (!pushes_template(request) && !request.recipe(request.job.function).contains("configure")) {
      fail(Error::Kind::failed, "its session was lost, and a command can outlive that");
    }
    PythonDevice device(request, workers_);
    const auto running = [&] { return config::Configuration::parse(device.read(), device.dialect().noise); };
    const config::Configuration first = running();
    std::this_thread::sleep_for(kSettlingTime);
    if (running() != first) fail(Error::Kind::failed, "its configuration is still changing");
  }

  Workers workers_;
  remote::Templates templates_;
};

}  // namespace

std::unique_ptr<device::Driver> make_python_driver() {
  return remote::make_driver(std::make_unique<PythonDrivers>());
}

}  // namespace interlock::plugin
