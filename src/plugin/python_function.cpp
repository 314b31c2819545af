#include "plugin/python_function.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "config/guard.hpp"
#include "plugin/opposite.hpp"
#include "remote/text.hpp"

namespace interlock::plugin {
namespace {

using device::Function;
using remote::Request;

constexpr Duration kReturnPause{500};

// What a function comes to on one device.
struct Deed {
  std::string way;   // command, configure or method. Empty if there is none.
  std::string text;  // The lines, or the function's name.

  std::string shown() const {
    return way == "method" ? fmt::format("f_{}()\n", text) : config::mask_passwords(text);
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deed, way, text)

// Reply::saved has the "deed" that undoes the function, or the "config" to restore, or neither.
class FunctionCall {
 public:
  FunctionCall(Request& request, device::Reply& reply, Workers& workers, remote::Templates& templates)
      : request_(request),
        reply_(reply),
        workers_(workers),
        templates_(templates),
        device_(std::in_place, request, workers) {}

  void read() {
    const Deed deed = own_deed();
    if (deed.way == "configure") reject("f_{} is a test, so it cannot configure", request_.job.function.name);
    run(deed);
    reply_.outcome = device::Outcome::unchanged;
  }

  void propose() {
    const Function& function = request_.job.function;
    const Deed deed = own_deed();
    const Function* opposite = opposite_of(request_);
    const Deed inverse = opposite == nullptr ? Deed() : render(*opposite);
    Json saved = Json::object();
    if (!inverse.way.empty()) {
      saved["deed"] = inverse;
    } else if (deed.way == "configure" && (opposite != nullptr || is_own_opposite(function))) {
      saved["config"] = config::to_ascii(editor().running().text());
    } else if (opposite != nullptr) {
      reject("f_{} is undone by f_{}, which has no way to run on this device", function.name, opposite->name);
    }
    reply_.outcome = stands_already(request_) ? device::Outcome::unchanged : device::Outcome::changed;
    reply_.commands = deed.shown();
    reply_.saved = to_text(saved);
    reply_.proposal = to_text({{"deed", deed}, {"hidden", request_.secrets.hidden()}});
  }

  void perform() {
    const Json proposal = Json::parse(request_.call.proposal);
    for (const Json& secret : proposal.at("hidden")) request_.secrets.hide(secret);
    write(proposal.at("deed"), request_.job.function);
  }

  void undo() {
    const Function& function = request_.job.function;
    const Json saved = Json::parse(request_.call.saved);
    reply_.outcome = device::Outcome::unchanged;
    if (saved.contains("config")) {
      editor().restore(config::Configuration::parse(config::from_ascii(saved["config"].get<std::string>())));
    } else if (saved.contains("deed") || is_own_opposite(function)) {
      const Deed deed = saved.contains("deed") ? saved["deed"].get<Deed>() : own_deed();
      reply_.commands = deed.shown();
      write(deed, request_.job.library->function(function.undo));
    }
  }

 private:
  config::Editor editor() { return {request_, reply_, *device_, device_->dialect()}; }

  Deed render(const Function& function) {
    Json recipe = request_.recipe(function);
    if (recipe.is_null()) return device_->has_method(function.name) ? Deed{"method", function.name} : Deed();
    if (!recipe.is_object()) recipe = {{"command", recipe}};
    Deed deed = {recipe.size() == 1 ? recipe.begin().key() : ""};
    if (deed.way != "command" && deed.way != "configure") {
      reject("f_{}: its `run` for this device takes one of `command`, `configure` and `template`",
             function.name);
    }
    for (const Json& line : recipe.front()) {
      if (!line.is_string()) reject("f_{}: commands must be text, or a list of lines", function.name);
      deed.text += line.get<std::string>() + "\n";
    }
    remote::Rendered rendered = templates_.render_text(request_, deed.text, remote::Syntax::lines);
    std::ranges::move(rendered.peers_read, std::back_inserter(reply_.peers_read));
    return {deed.way, fmt::format("{}\n", trimmed(rendered.text))};
  }

  Deed own_deed() {
    const std::string& name = request_.job.function.name;
    Deed deed = render(request_.job.function);
    if (deed.way.empty()) {
      reject("f_{0} has no way to run on this device: add `{1}:` under `run:` in functions/{0}.yaml", name,
             request_.endpoint.driver());
    }
    return deed;
  }

  void run(const Deed& deed) {
    reply_.output = config::mask_passwords(deed.way == "method" ? device_->call_method(deed.text)
                                                                : device_->command(deed.text));
  }

  void write(const Deed& deed, const Function& function) {
    request_.sent = true;
    reply_.outcome = device::Outcome::changed;
    if (deed.way == "configure") {
      const auto lines = remote::split(deed.text, "\n");
      const std::string refusal = device_->send({lines.begin(), lines.end()});
      if (!refusal.empty()) fail(Error::Kind::failed, "{}", config::mask_passwords(refusal));
      if (request_.endpoint.flag("save").value_or(true)) device_->save();
      return;
    }
    try {
      run(deed);
    } catch (const remote::NoAnswer&) {
      // With time left, it is the loss that the function announced.
      if (!function.reconnect || remote::time_until(request_.deadline) <= Duration(0)) throw;
    }
    if (function.reconnect) await_return(*function.reconnect);
  }

  void await_return(const Function::Reconnect& reconnect) {
    // A reboot takes a while to begin, and until then the device would pass for one that is back.
    const Deadline down_by = remote::deadline_in(reconnect.deadline / 3);
    request_.deadline = remote::deadline_in(reconnect.deadline);
    while (device_->alive() && remote::time_until(down_by) > kReturnPause)
      std::this_thread::sleep_for(kReturnPause);
    std::string cause;
    for (; remote::time_until(request_.deadline) > Duration(0); std::this_thread::sleep_for(kReturnPause)) {
      try {
        device_.emplace(request_, workers_);
        if (!reconnect.probe.empty()) device_->command(reconnect.probe);
        workers_.take_overdue(request_.call.device);
        return;
      } catch (const Error& error) {
        cause = error.what();
      }
    }
    throw remote::NoAnswer(
        fmt::format("it was not back within {} s: {}", to_seconds(reconnect.deadline), cause));
  }

  Request& request_;
  device::Reply& reply_;
  Workers& workers_;
  remote::Templates& templates_;
  std::optional<PythonDevice> device_;
};

}  // namespace

void run_python_function(Request& request, device::Reply& reply, Workers& workers,
                         remote::Templates& templates) {
  const device::Action action = request.job.action;
  if (action == device::Action::undo && is_own_opposite(request.job.function)) {
    return with_restored(
        request, [&](Request& restored) { FunctionCall(restored, reply, workers, templates).undo(); });
  }
  FunctionCall call(request, reply, workers, templates);
  if (action == device::Action::read) call.read();
  if (action == device::Action::propose) call.propose();
  if (action == device::Action::perform) call.perform();
  if (action == device::Action::undo) call.undo();
}

}  // namespace interlock::plugin
