#include "netconf/driver.hpp"

#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "netconf/operation.hpp"
#include "netconf/survey.hpp"
#include "netconf/write.hpp"
#include "remote/opposite.hpp"
#include "remote/ssh.hpp"
#include "yang/edit.hpp"
#include "yang/json.hpp"

namespace interlock::netconf {
namespace {

using device::Action;
using device::Outcome;
using device::Reply;
using remote::Request;

constexpr Duration kProbeTime = std::chrono::seconds(5);
constexpr Duration kReconnectPause{500};

bool has_trees(std::string_view saved) { return saved.starts_with(R"({"after":)"); }

// A recipe's `rpc`, checked, as it is kept until it is sent.
std::string kept_rpc(const Recipe& recipe) {
  require_lasting(*recipe.rpc);
  if (!recipe.probe.empty()) require_one_operation(recipe.probe);
  return to_text({{"rpc", *recipe.rpc}, {"expect", recipe.expect}, {"probe", recipe.probe}});
}

void hide_kept(Request& request, const network::Attributes& kept) {
  for (const Json& secret : kept.get("hidden")) request.secrets.hide(secret);
}

// Reply::saved is a JSON object. An edit has the trees "before" and "after". A function that a recipe undoes
// has that one's "undo_edit" or "undo_rpc", and the secrets that are "hidden" in them. With nothing to do, or
// to undo, it has none of them.
class Netconf final : public remote::Backend {
 public:
  bool needs_links() const override { return true; }
  bool atomic_by_default() const override { return true; }

  void serve(Request& request, Reply& reply) override {
    switch (request.job.action) {
      case Action::read:
        return read(request, reply);
      case Action::propose:
        return propose(request, reply);
      case Action::perform:
        return perform(request, reply);
      case Action::confirm:
        return confirm(request, reply);
      case Action::undo:
        return undo(request, reply);
      case Action::probe:
        // Every write holds the locks, so having them shows that the session that wrote has ended.
        const Transaction locks(connect(request), remote::deadline_in(kProbeTime), request.deadline);
        reply.outcome = Outcome::unchanged;
    }
  }

 private:
  void read(Request& request, Reply& reply) {
    const device::Function& function = request.job.function;
    Recipe recipe;
    if (function.name == "exec") {
      recipe.rpc = request.job.arguments.value("command", "");
      require_read_only(*recipe.rpc);
    } else if (function.name != "sync_from") {
      recipe = Recipe::render(request, reply, function, templates_);
    }
    Visit visit(request, connect(request));
    if (function.name == "sync_from") return sync_from(visit, reply);
    if (function.name == "diff") return diff(visit, recipe, reply);
    if (!recipe.rpc) reject("f_{} is a test, so it takes an `rpc` and no `edit`", function.name);
    require_one_operation(*recipe.rpc);
    reply.output = send_operation(visit, *recipe.rpc, recipe.expect);
    reply.outcome = Outcome::unchanged;
  }

  void propose(Request& request, Reply& reply) {
    using rollback::Kind;
    const device::Function& function = request.job.function;
    const Recipe recipe = Recipe::render(request, reply, function, templates_);
    Visit visit(request, connect(request));
    if (recipe.rpc) {
      reply = {
          .outcome = Outcome::unchanged, .saved = "{}", .proposal = "{}", .peers_read = reply.peers_read};
      if (remote::stands_already(request)) return;
      reply.outcome = Outcome::changed;
      reply.commands = *recipe.rpc;
      reply.proposal =
          fmt::format(R"({{"hidden":{},"send":{}}})", to_text(request.secrets.hidden()), kept_rpc(recipe));
    } else {
      propose_edit(visit, recipe, reply);
    }
    if (function.kind == Kind::irreversible || (!recipe.rpc && function.kind != Kind::undo_with)) return;
    const auto render_undo = [&](Request& asked) {
      return Recipe::render(asked, reply, request.job.library->function(function.undo), templates_);
    };
    const Recipe inverse = remote::is_own_opposite(function) ? remote::render_restored(request, render_undo)
                                                             : render_undo(request);
    auto saved = network::Attributes::from_text(std::move(reply.saved));
    saved.set(inverse.rpc ? "undo_rpc" : "undo_edit",
              inverse.rpc ? kept_rpc(inverse) : quote(inverse.edit.value_or("")));
    const std::string xml =
        inverse.edit ? plain_text(*inverse.edit) : inverse.rpc.value_or("") + inverse.probe;
    saved.set("hidden", to_text(remote::secrets_within(request.secrets, xml)));
    reply.saved = saved.text();
  }

  void perform(Request& request, Reply& reply) {
    take_open(request);
    const std::string& saved = request.call.saved;
    const auto proposal = network::Attributes::from_text(request.call.proposal);
    hide_kept(request, proposal);
    if (proposal.find("send")) return write_rpc(request, request.job.function, proposal.get("send"), reply);
    if (!has_trees(saved)) {
      reply.outcome = Outcome::unchanged;
      reply.learnt.notes = proposal;
      return;
    }
    Visit visit(request, connect(request));
    if (auto transaction = perform_edit(visit, saved, reply)) {
      const std::scoped_lock lock(mutex_);
      open_[request.call.device] = std::move(transaction);
    }
  }

  void confirm(Request& request, Reply& reply) {
    const std::string& saved = request.call.saved;
    reply.outcome = Outcome::unchanged;
    if (!has_trees(saved)) return;
    if (std::unique_ptr<Transaction> open = take_open(request)) {
      try {
        Visit visit(request, open->session());
        return confirm_edit(visit, saved, std::move(open), reply);
      } catch (const remote::NoAnswer&) {
        if (remote::time_until(request.deadline) <= Duration(0)) throw;
      }
    }
    Visit visit(request, connect(request));
    confirm_edit(visit, saved, nullptr, reply);
  }

  void undo(Request& request, Reply& reply) {
    const auto saved = network::Attributes::from_text(request.call.saved);
    const bool cancelled = take_open(request) != nullptr;
    reply.outcome = Outcome::unchanged;
    hide_kept(request, saved);
    if (const Json kept = saved.get("undo_rpc"); !kept.is_null()) {
      reply.commands = kept.at("rpc");
      return write_rpc(request, request.job.library->function(request.job.function.undo), kept, reply);
    }
    if (saved.empty()) return;
    Visit visit(request, connect(request));
    const auto edit = saved.get_text("undo_edit");
    undo_edit(visit, edit ? to_text(undoing_by(visit, *edit)) : saved.text(), reply);
    if (cancelled) reply.outcome = Outcome::changed;
  }

  // The saved trees of an imagined change that `xml` would undo.
  static Json undoing_by(Visit& visit, const std::string& xml) {
    const yang::Node edit = visit.seals().sealed(visit.parse_rendered(xml));
    const yang::Node shown = visit.read();
    return {{"before", yang::to_json(yang::edited(shown, edit))}, {"after", yang::to_json(shown)}};
  }

  void write_rpc(Request& request, const device::Function& function, const Json& kept, Reply& reply) {
    Visit visit(request, connect(request));
    // Not all operations need the locks, but a probe does.
    const Transaction locks(visit.session(), remote::deadline_in(kProbeTime), request.deadline);
    request.sent = true;
    try {
      reply.output = send_operation(visit, kept.at("rpc"), kept.at("expect"));
    } catch (const remote::NoAnswer&) {
      // With time left, it is the loss that the function announced. Without, the device may still be at work.
      if (!function.reconnect || remote::time_until(request.deadline) <= Duration(0)) throw;
    }
    if (function.reconnect) await_return(request, *function.reconnect, kept.at("probe"), *visit.session());
    reply.outcome = Outcome::changed;
  }

  // Waits for the device to drop the session, and then to take a new one and answer the probe.
  void await_return(Request& request, const device::Function::Reconnect& reconnect, const std::string& probe,
                    Session& old) {
    request.deadline = remote::deadline_in(reconnect.deadline);
    std::string cause = "it did not drop the session";
    for (; remote::time_until(request.deadline) > Duration(0); std::this_thread::sleep_for(kReconnectPause)) {
      try {
        if (old.usable(std::min(request.deadline, remote::deadline_in(kProbeTime)))) continue;
        const std::shared_ptr<Session> session = connect(request);
        if (!probe.empty()) session->call(yang::without_margins(probe), request.deadline);
        return;
      } catch (const Error& error) {
        cause = error.what();
      }
    }
    throw remote::NoAnswer(fmt::format("not back within {} s: {}", to_seconds(reconnect.deadline), cause));
  }

  std::shared_ptr<Session> connect(const Request& request) {
    const remote::Ssh ssh(request.endpoint, kNetconfPort);
    return sessions_.take(
        ssh.identity(), remote::max_connections(*request.job.access), request.deadline, [&] {
          return std::make_unique<Session>(ssh.open_subsystem("netconf", request.deadline), request.deadline);
        });
  }

  // Dropping what this returns cancels the device's unconfirmed commit.
  std::unique_ptr<Transaction> take_open(const Request& request) {
    const std::scoped_lock lock(mutex_);
    auto entry = open_.extract(request.call.device);
    return entry ? std::move(entry.mapped()) : nullptr;
  }

  remote::Templates templates_;
  remote::Connections sessions_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<Transaction>> open_;  // By device, from `perform` until the decision.
};

}  // namespace

std::unique_ptr<device::Driver> make_driver() { return remote::make_driver(std::make_unique<Netconf>()); }

}  // namespace interlock::netconf
