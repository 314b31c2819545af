// Functions whose `run` the user wrote.

#include "remote/recipe.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "config/frr_template.hpp"
#include "config/guard.hpp"
#include "frr/bgp.hpp"
#include "frr/read_only.hpp"
#include "frr/step.hpp"
#include "remote/opposite.hpp"
#include "remote/text.hpp"

namespace interlock::frr {
namespace {

using namespace std::chrono_literals;
using device::Action;
using device::Function;
using device::Outcome;
using remote::Syntax;
using rollback::Kind;

// Rendered commands, and what runs them.
struct Script {
  std::string runner;  // shell, vtysh or configure.
  std::string text;
};

// The undo of a push sees the attributes as they were before it.
std::string rendered(const Step& step, const std::string& source, Syntax syntax, bool for_undo) {
  std::string text;
  const auto render = [&](remote::Request& request) {
    text = trimmed(remote::take_text(step.templates.render_text(request, source, syntax), step.reply));
  };
  if (for_undo && step.request.job.function.kind == Kind::push) {
    remote::with_restored(step.request, render);
  } else {
    render(step.request);
  }
  return text;
}

Script render_script(const Step& step, const Function& function, bool for_undo = false) {
  Json recipe = step.request.recipe(function);
  if (!recipe.is_object()) recipe = {{"shell", recipe}};
  const std::string runner = recipe.size() == 1 ? recipe.begin().key() : "";
  if (runner != "shell" && runner != "vtysh" && runner != "configure") {
    reject("f_{}: its `run` for a linux device takes one of `shell`, `vtysh` and `configure`", function.name);
  }
  Script script = {runner, rendered(step, remote::lines_of(recipe.front(), function),
                                    runner == "shell" ? Syntax::shell : Syntax::lines, for_undo)};
  if (runner == "shell") return script;
  static const config::Patterns kEnters = {"conf|config|configure $",
                                           "conf|config|configure t|term|terminal"};
  const std::size_t first_end = std::min(script.text.find('\n'), script.text.size());
  if (kEnters.match(config::words_of(std::string_view(script.text).substr(0, first_end)))) {
    script = {"configure", std::string(trimmed(script.text.substr(first_end)))};
  }
  if (script.runner == "vtysh") {
    if (step.request.secrets.mask(script.text) != script.text) {
      reject("f_{}: a `vtysh` command would show a secret in the router's process list; use `configure`",
             function.name);
    }
    return script;
  }
  if (function.kind == Kind::test) reject("f_{} is a test, so it cannot configure", function.name);
  for (const std::string_view line : remote::split(script.text, "\n")) config::check_frr_command(line);
  return script;
}

std::string for_session(const Script& script) {
  if (script.runner == "vtysh") return "frr -c " + remote::shell_quote(script.text);
  return scratch_file("script", script.text) + " && privileged sh -e \"$scratch/script\" 7>&- 8<&-";
}

void require_success(const Ran& ran, device::Reply& reply) {
  constexpr std::size_t kShown = 600;
  reply.output = config::mask_passwords(ran.output);
  if (ran.status == 0) return;
  // Whole lines only, since a secret that was cut in two would escape masking.
  std::string_view last = trimmed(reply.output);
  if (last.size() > kShown) last.remove_prefix(last.rfind('\n', last.size() - kShown) + 1);
  fail(Error::Kind::failed, "it exited with status {}{}{}", ran.status, last.empty() ? "" : ": ", last);
}

// Waits for the router to go down, to come back, to pass the probe and to have its BGP sessions again.
void await_return(const Step& step, const Function::Reconnect& reconnect, const Script& probe,
                  const Peers& before) {
  // A reboot takes a while to begin, and until then the router would pass for one that is back.
  const auto down_by = remote::deadline_in(std::min<Duration>(reconnect.deadline / 3, 90s));
  step.request.deadline = remote::deadline_in(reconnect.deadline);
  while (step.router.still_connected() && pause(100ms, down_by)) {
  }
  std::string cause;
  do {
    try {
      step.router.disconnect();
      const Ran ran = step.router.look(for_session(probe));
      if (ran.status == 0) return await_sessions(step.router, before);
      cause = fmt::format("its probe exits with status {}: {}", ran.status, trimmed(ran.output));
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::input || remote::mentions(error.what(), "BGP sessions")) throw;
      cause = error.what();
    }
  } while (pause(500ms, step.request.deadline));
  throw remote::NoAnswer(
      fmt::format("it was not back within {} s: {}", to_seconds(reconnect.deadline), cause));
}

Peers peers_if_any(Router& router) {
  try {
    return established_peers(router);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::failed) throw;
    return {};  // A host without FRR.
  }
}

void carry_out(const Step& step, const Function& function, const Script& script) {
  step.reply.outcome = Outcome::changed;
  if (script.runner == "configure") {
    const auto lines = remote::split(script.text, "\n");
    step.router.check({.additions = config::Configuration::parse(script.text).lines()});
    const std::string refusal = step.router.send({lines.begin(), lines.end()});
    if (!refusal.empty()) fail(Error::Kind::failed, "{}", config::mask_passwords(refusal));
    if (step.request.endpoint.flag("save").value_or(true)) step.router.save();
    return;
  }
  if (!function.reconnect) {
    const Ran ran = step.router.write(for_session(script));
    step.router.forget_daemons();
    return require_success(ran, step.reply);
  }
  const Script probe = {
      "shell", rendered(step, function.reconnect->probe, Syntax::shell, step.action() == Action::undo)};
  const Peers before = peers_if_any(step.router);
  try {
    constexpr int kKilled = 128;  // Above it are the statuses of a script that the shutdown ended.
    const Ran ran = step.router.write(for_session(script));
    if (ran.status <= kKilled) require_success(ran, step.reply);
  } catch (const remote::NoAnswer&) {
    // With time left, it is the loss that the function announced. Without, the script may still be at work.
    if (!step.request.sent || remote::time_until(step.request.deadline) <= 0ms) throw;
  }
  await_return(step, *function.reconnect, probe, before);
}

bool has_frr(Router& router) { return router.look("command -v vtysh").status == 0; }

// Throws if the function could be neither undone by its opposite nor by restoring the configuration.
bool undone_by_restoring(const Step& step) {
  const Function& function = step.request.job.function;
  if (function.kind == Kind::push) return true;
  if (function.undo.empty() ||
      !step.request.recipe(step.request.job.library->function(function.undo)).is_null())
    return false;
  if (function.kind == Kind::drain || function.kind == Kind::undrain) return true;
  reject("f_{} is undone by f_{}, which has no `run` for this device", function.name, function.undo);
}

// Where all that a push does is to configure, restoring the configuration is enough.
bool needs_opposite(const Step& step, const Function& opposite) {
  const Function& function = step.request.job.function;
  return !step.request.recipe(opposite).is_null() &&
         !(function.kind == Kind::push && opposite.name == function.name &&
           step.request.recipe(function).contains("configure"));
}

void check_undo(const Step& step) {
  const Function& function = step.request.job.function;
  if (function.undo.empty()) return;
  const Function& opposite = step.request.job.library->function(function.undo);
  if (!needs_opposite(step, opposite)) return;
  try {
    render_script(step, opposite, true);
    if (opposite.reconnect) rendered(step, opposite.reconnect->probe, Syntax::shell, true);
  } catch (const Error& error) {
    reject("it could not be undone, since f_{} would fail{}: {}", opposite.name,
           function.kind == Kind::push ? " with the attributes as they were before" : "", error.what());
  }
}

void propose_recipe(const Step& step) {
  const Function& function = step.request.job.function;
  const Script script = render_script(step, function);
  const bool drained = step.request.call.record.attributes.get("drained") == true;
  const bool idle = (function.kind == Kind::drain && drained) || script.text.empty();
  check_undo(step);
  step.router.look("true");
  if (undone_by_restoring(step) && has_frr(step.router)) step.editor.propose_unforeseen();
  step.reply.outcome = idle ? Outcome::unchanged : Outcome::changed;
  step.reply.commands = idle ? "" : config::mask_passwords(script.text) + "\n";
  step.reply.proposal = to_text({{"runner", script.runner},
                                 {"text", idle ? "" : script.text},
                                 {"hidden", step.request.secrets.hidden()}});
  step.reply.predicted = to_text(step.editor.assumed());
}

void perform_recipe(const Step& step) {
  const Json proposal = Json::parse(step.request.call.proposal);
  for (const Json& secret : proposal.at("hidden")) step.request.secrets.hide(secret);
  step.reply.outcome = Outcome::unchanged;
  if (proposal.at("text").get_ref<const std::string&>().empty()) return;
  const bool restores = !step.request.call.saved.empty();
  if (restores) step.router.keep_outcome(step.editor.write_name());
  carry_out(step, step.request.job.function, {proposal.at("runner"), proposal.at("text")});
  if (!restores) return;
  step.editor.learn(step.request.call.record.notes.get("pushed"));
  step.router.drop_outcome(step.editor.write_name());
}

// A push of the user's is undone by running it again on the store as it was, and restoring the lines it
// changed.
void undo_recipe(const Step& step) {
  const Function& function = step.request.job.function;
  const Function& opposite = step.request.job.library->function(function.undo);
  const bool restores = !step.request.call.saved.empty();
  step.reply.outcome = Outcome::unchanged;
  if (needs_opposite(step, opposite)) {
    const Script script = render_script(step, opposite, true);
    step.reply.commands = config::mask_passwords(script.text) + "\n";
    carry_out(step, opposite, script);
  } else if (!restores) {
    reject("f_{} has no `run` for this device, and there is no configuration to restore", opposite.name);
  }
  if (!restores) return;
  step.editor.undo();
  step.router.drop_outcome(step.editor.write_name());
}

}  // namespace

void run_recipe(const Step& step) {
  if (step.action() == Action::propose) return propose_recipe(step);
  if (step.action() == Action::perform) return perform_recipe(step);
  if (step.action() == Action::undo) return undo_recipe(step);
  require_success(step.router.look(for_session(render_script(step, step.request.job.function))), step.reply);
  step.reply.outcome = Outcome::unchanged;
}

void exec(const Step& step) {
  const Json command = step.request.job.arguments.value("command", Json());
  if (!command.is_string()) reject("f_exec needs the argument `command`");
  require_success(step.router.look(read_only_script(command.get<std::string>())), step.reply);
  step.reply.outcome = Outcome::unchanged;
}

}  // namespace interlock::frr
