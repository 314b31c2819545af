#include "plugin/python_function.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "config/footprint.hpp"
#include "config/guard.hpp"
#include "remote/opposite.hpp"
#include "remote/recipe.hpp"
#include "remote/text.hpp"

namespace interlock::plugin {
namespace {

using device::Function;
using remote::Request;

constexpr Duration kReturnPause{500};

// What a function comes to on one device.
struct Deed {
  std::string way;    // command, configure or method. Empty if there is none.
  std::string text;   // The lines, or the function's name.
  std::string probe;  // Of its `reconnect`.

  std::string shown() const {
    return way == "method" ? fmt::format("f_{}()\n", text) : config::mask_passwords(text);
  }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Deed, way, text, probe)

// Reply::saved has the "deed" that undoes the function with the secrets "hidden" in it, or the "config" from
// before with the "commands" that change it, or neither. In the second case the device's note `configured`
// gets the checksums of the lines that did change, under the step's "id".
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
    const Function* opposite = remote::opposite_of(request_);
    const Deed inverse = opposite == nullptr ? Deed() : render(request_, *opposite);
    Json saved = Json::object();
    if (!inverse.way.empty()) {
      saved["deed"] = inverse;
    } else if (deed.way == "configure" && (opposite != nullptr || remote::is_own_opposite(function))) {
      saved = {{"config", config::to_ascii(editor().running().text())},
               {"commands", editor().mask(deed.text)},
               {"id", remote::random_word()}};
    } else if (opposite != nullptr) {
      reject("f_{} is undone by f_{}, which has no way to run on this device", function.name, opposite->name);
    } else if (remote::is_own_opposite(function)) {
      saved["deed"] =
          remote::render_restored(request_, [&](Request& restored) { return render(restored, function); });
    }
    if (saved.contains("deed")) {
      const Deed kept = saved["deed"];
      saved["hidden"] = remote::secrets_within(request_.secrets, kept.text + kept.probe);
    }
    reply_.outcome = remote::stands_already(request_) ? device::Outcome::unchanged : device::Outcome::changed;
    reply_.commands = deed.shown();
    reply_.saved = to_text(saved);
    reply_.proposal = to_text({{"deed", deed}, {"hidden", request_.secrets.hidden()}});
  }

  void perform() {
    const Json saved = take(request_.call.saved);
    const Deed deed = take(request_.call.proposal).at("deed");
    if (saved.contains("config")) return configure_and_note(deed, saved["id"]);
    write(deed, request_.job.function);
  }

  void undo() {
    const Json saved = take(request_.call.saved);
    reply_.outcome = device::Outcome::unchanged;
    if (saved.contains("config")) return take_back(saved);
    if (!saved.contains("deed")) return;
    const Deed deed = saved["deed"];
    reply_.commands = deed.shown();
    write(deed, request_.job.library->function(request_.job.function.undo));
  }

 private:
  config::Editor editor() { return {request_, reply_, *device_, device_->dialect()}; }

  // What the proposal handed on. Its secrets are masked from now on.
  Json take(const std::string& text) {
    Json kept = Json::parse(text);
    for (const Json& secret : kept["hidden"]) request_.secrets.hide(secret);
    return kept;
  }

  std::string render_lines(Request& request, const std::string& source) {
    return std::string(
        trimmed(remote::take_text(templates_.render_text(request, source, remote::Syntax::lines), reply_)));
  }

  Deed render(Request& request, const Function& function) {
    Json recipe = request.recipe(function);
    if (recipe.is_null() && !device_->has_method(function.name)) return {};
    const std::string probe = function.reconnect ? render_lines(request, function.reconnect->probe) : "";
    if (recipe.is_null()) return {"method", function.name, probe};
    if (!recipe.is_object()) recipe = {{"command", recipe}};
    const std::string way = recipe.size() == 1 ? recipe.begin().key() : "";
    if (way != "command" && way != "configure") {
      reject("f_{}: its `run` for this device takes one of `command`, `configure` and `template`",
             function.name);
    }
    return {way, render_lines(request, remote::lines_of(recipe.front(), function)) + "\n", probe};
  }

  Deed own_deed() {
    const std::string& name = request_.job.function.name;
    Deed deed = render(request_, request_.job.function);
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

  // Returns what the device said if it refused a line.
  std::string configure(const Deed& deed) {
    const auto lines = remote::split(deed.text, "\n");
    request_.sent = true;
    reply_.outcome = device::Outcome::changed;
    const std::string refusal = device_->send({lines.begin(), lines.end()});
    if (refusal.empty() && request_.endpoint.flag("save").value_or(true)) device_->save();
    return config::mask_passwords(refusal);
  }

  void configure_and_note(const Deed& deed, const std::string& id) {
    const config::Configuration before = editor().running();
    const std::string refusal = configure(deed);
    config::Editor after = editor();
    if (!refusal.empty()) {
      after.restore(before);
      request_.sent = false;
      fail(Error::Kind::failed, "the device did not take the change, and its configuration was put back: {}",
           refusal);
    }
    reply_.learnt.notes.set("configured", to_text({{id, after.footprint_since(before)}}));
  }

  void take_back(const Json& saved) {
    const auto before = config::Configuration::parse(config::from_ascii(saved["config"].get<std::string>()));
    const Json note = request_.call.record.notes.get("configured");
    const std::string id = saved["id"];
    config::Editor now = editor();
    const config::LineTest own =
        note.contains(id)
            ? now.recall(note[id], before)
            : config::is_spelt_by(saved["commands"].get<std::string>(), before, now.running(), now.dialect());
    now.restore(config::without_write(now.running(), before, own, now.dialect()));
    if (!note.contains(id) && now.running() != before)
      reply_.message =
          "other lines have changed too, and were left alone since its commands do not name them";
  }

  void write(const Deed& deed, const Function& function) {
    if (deed.way == "configure") {
      if (const std::string refusal = configure(deed); !refusal.empty())
        fail(Error::Kind::failed, "{}", refusal);
      return;
    }
    request_.sent = true;
    reply_.outcome = device::Outcome::changed;
    try {
      run(deed);
    } catch (const remote::NoAnswer&) {
      // With time left, it is the loss that the function announced.
      if (!function.reconnect || remote::time_until(request_.deadline) <= Duration(0)) throw;
    }
    if (function.reconnect) await_return(*function.reconnect, deed.probe);
  }

  void await_return(const Function::Reconnect& reconnect, const std::string& probe) {
    // A reboot takes a while to begin, and until then the device would pass for one that is back.
    const Deadline down_by = remote::deadline_in(reconnect.deadline / 3);
    request_.deadline = remote::deadline_in(reconnect.deadline);
    while (device_->alive() && remote::time_until(down_by) > kReturnPause)
      std::this_thread::sleep_for(kReturnPause);
    std::string cause;
    for (; remote::time_until(request_.deadline) > Duration(0); std::this_thread::sleep_for(kReturnPause)) {
      try {
        device_.emplace(request_, workers_);
        if (!probe.empty()) device_->command(probe);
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
  if (action == device::Action::undo && remote::is_own_opposite(request.job.function)) {
    return remote::with_restored(
        request, [&](Request& restored) { FunctionCall(restored, reply, workers, templates).undo(); });
  }
  FunctionCall call(request, reply, workers, templates);
  if (action == device::Action::read) call.read();
  if (action == device::Action::propose) call.propose();
  if (action == device::Action::perform) call.perform();
  if (action == device::Action::undo) call.undo();
}

}  // namespace interlock::plugin
