// Checking, solving and running a plan whose text the request brings. Child processes do the work, with the
// rights of whoever asked.

#include <random>

#include "server/children.hpp"
#include "server/fields.hpp"
#include "server/proposal.hpp"
#include "server/services.hpp"

namespace interlock::server {

// Newest first. They last as long as the server; their tasks are the record.
struct Proposals : std::deque<std::shared_ptr<Proposal>> {};

namespace {

constexpr std::size_t kMostSourceBytes = 1 << 20;
constexpr std::size_t kMostProposals = 50;
constexpr std::size_t kLongestPlanName = 60;
constexpr std::chrono::seconds kCheckTimeLimit{10};
constexpr std::chrono::seconds kSolveTimeLimit{120};  // The solver gives up after 60 s, once it has observed.
constexpr const char* kGoalFile = "goal.sfp";

// An errand with the request's source as its one file.
Errand errand_on(const Request& request, const Json& fields) {
  only_fields(fields, {"source", "name"});
  const std::string source = fields.at("source");
  if (source.size() > kMostSourceBytes) reject("a plan's source may have {} MB", kMostSourceBytes >> 20);
  return {.user = request.principal->name, .files = {{kGoalFile, source}}};
}

// A zero byte could make it read as UTF-16, in which an #include would be missed.
std::optional<std::string> refuse_includes(const Errand& errand) try {
  const std::string& source = errand.files.at(kGoalFile);
  if (const std::size_t at = source.find('\0'); at != std::string::npos)
    reject_at(kGoalFile, source, at, "this is not text");
  if (const std::size_t at = source.find("#include"); at != std::string::npos)
    reject_at(kGoalFile, source, at,
              "a plan that is sent to the server cannot include files; paste their text in");
  return std::nullopt;
} catch (const Error& error) {
  return diagnostics_of(error.what(), errand.files);
}

std::string message_in(const Json& answer) { return answer.at("error").at("message"); }

std::string name_in(const Json& fields) {
  std::string name = fields.value("name", "").substr(0, kLongestPlanName);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.' && letter != '_'; },
      '-');
  return name.empty() ? "goal" : name;
}

std::string region_of(const Request& request) {
  return request.principal->region ? request.principal->region->pattern() : "";
}

bool sees(const Request& request, const Proposal& proposal) {
  return !request.principal->region || proposal.region == region_of(request);
}

std::shared_ptr<Proposal> find_proposal(const Services& services, const Request& request) {
  for (const auto& proposal : *services.proposals) {
    if (proposal->id == request.subject && sees(request, *proposal)) return proposal;
  }
  fail(Error::Kind::not_found, "there is no plan {}; the server keeps the last {} until it stops",
       request.subject, kMostProposals);
}

std::string describe_proposal(const Proposal& proposal, std::size_t first_step = 0) {
  JsonWriter out;
  proposal.write_summary(out.open('{'));
  proposal.write_detail(out, first_step);
  return out.close('}').take();
}

// Such a token may learn which rule is in its way, but not what that says.
void hide_rules(Json& solution) {
  if (!solution.contains("blame")) return;
  for (Json& culprit : solution["blame"]["constraints"]) {
    if (!culprit.value("at", "").starts_with(kGoalFile)) culprit["at"] = culprit["text"] = "";
  }
}

// Makes room at the expense of whoever has the most.
void keep(Proposals& proposals, const std::shared_ptr<Proposal>& proposal) {
  proposals.push_front(proposal);
  if (proposals.size() <= kMostProposals) return;
  std::map<std::string, int> idle;
  for (const auto& kept : proposals) idle[kept->author] += kept->state == "running" ? 0 : 1;
  const auto oldest =
      std::max_element(proposals.rbegin(), proposals.rend(), [&](const auto& a, const auto& b) {
        return std::pair(a->state != "running", idle[a->author]) <
               std::pair(b->state != "running", idle[b->author]);
      });
  proposals.erase(std::next(oldest).base());
}

Async<std::string> check_plan(Services& services, Request& request) {
  Errand errand = errand_on(request, request.take_json());
  if (const auto refusal = refuse_includes(errand)) co_return *refusal;
  errand.arguments = {"plan", "check", fmt::format("@{}", kGoalFile)};
  errand.time_limit = kCheckTimeLimit;
  const Children::Result checked = co_await services.children->run(errand);
  co_return checked.answer.contains("error") ? diagnostics_of(message_in(checked.answer), errand.files)
                                             : R"({"diagnostics":[]})";
}

Async<std::string> solve_plan(Services& services, Request& request) {
  const Json fields = request.take_json();
  Errand errand = errand_on(request, fields);
  if (const auto refusal = refuse_includes(errand)) co_return *refusal;
  const std::string goal = fmt::format("@{}", kGoalFile);
  errand.arguments = {"plan", "apply", "--dry-run", "--save", "@saved.json", goal};
  errand.result_file = "saved.json";
  errand.token = services.delegate(request);
  errand.time_limit = kSolveTimeLimit;
  Children::Result solved = co_await services.children->run(errand);

  // Steps that are on no device, or have no function, are still worth seeing.
  std::string obstacle;
  if (solved.answer.contains("error")) {
    obstacle = message_in(solved.answer);
    if (solved.answer["error"]["kind"] != "input")
      throw Error(error_kind_named(solved.answer["error"].value("kind", "")), obstacle);
    errand.arguments = {"plan", "solve", goal};
    solved = co_await services.children->run(errand);
    if (solved.answer.contains("error")) co_return diagnostics_of(obstacle, errand.files);
  }

  if (request.principal->region) hide_rules(solved.answer);
  const auto proposal = std::make_shared<Proposal>(solved.answer);
  // Not a count, by which a page that outlived one server could approve another's plan.
  proposal->id = fmt::format("{:08x}", std::random_device()());
  proposal->name = name_in(fields);
  proposal->source = errand.files.at(kGoalFile);
  proposal->author = errand.user;
  proposal->region = region_of(request);
  proposal->created = services.loop.now();
  proposal->saved = std::move(solved.file);
  proposal->obstacle = obstacle.substr(0, obstacle.find('\n'));
  keep(*services.proposals, proposal);
  co_return describe_proposal(*proposal);
}

Async<> carry_out(Children& children, std::shared_ptr<Proposal> proposal, Errand errand) {
  try {
    const Children::Result result = co_await children.run(std::move(errand));
    if (result.answer.contains("error")) proposal->reason = message_in(result.answer);
  } catch (const std::exception& error) {
    proposal->reason = error.what();
  }
  proposal->state = proposal->reason.empty() ? "reached" : "stopped";
}

Async<std::string> run_plan(Services& services, Request& request) {
  const std::shared_ptr<Proposal> proposal = find_proposal(services, request);
  only_fields(request.take_json(), {});
  if (!proposal->approver.empty())
    fail(Error::Kind::refused, "{} has approved this plan already", proposal->approver);
  if (proposal->saved.empty()) reject("this plan cannot be run: {}", proposal->obstacle + proposal->reason);
  const std::string& approver = request.principal->name;
  services.children->require_room(approver);
  Errand errand = {
      .user = approver,
      .files = {{proposal->file(), proposal->source}, {"saved.json", std::move(proposal->saved)}},
      .arguments = {"plan", "apply", "--expect", "@saved.json", "@" + proposal->file()},
      .token = services.delegate(request),
      .tag = proposal->id};
  proposal->approver = approver;
  proposal->state = "running";
  services.engine.spawn(carry_out(*services.children, proposal, std::move(errand)));
  co_return describe_proposal(*proposal);
}

// Its tasks are attached to the child, so they fail with it and are rolled back.
Async<std::string> stop_plan(Services& services, Request& request) {
  const std::shared_ptr<Proposal> proposal = find_proposal(services, request);
  if (proposal->state != "running") reject("this plan is not running");
  services.children->stop(proposal->id, "stopped by " + request.principal->name);
  co_return describe_proposal(*proposal);
}

Async<std::string> show_proposal(Services& services, Request& request) {
  co_return describe_proposal(*find_proposal(services, request), request.number("from").value_or(0));
}

Async<std::string> list_proposals(Services& services, Request& request) {
  JsonWriter out;
  out.open('{').key("plans").open('[');
  for (const auto& proposal : *services.proposals) {
    if (!sees(request, *proposal)) continue;
    proposal->write_summary(out.open('{'));
    out.close('}');
  }
  co_return out.close(']').close('}').take();
}

}  // namespace

void start_plans(Services& services) {
  services.children = std::make_shared<Children>(services.loop, services.workspace.root());
  services.proposals = std::make_shared<Proposals>();
  services.engine.add_listener(
      [&engine = services.engine, proposals = services.proposals, newest = engine::TaskId()](
          engine::TaskId task, std::string_view state) mutable {
        const bool begins = task > newest && engine.caller_of(task) != nullptr;
        newest = std::max(newest, task);
        for (const auto& proposal : *proposals) {
          if (begins && proposal->state == "running" && engine.caller_of(task)->user == proposal->approver) {
            const Json summary = Json::parse(engine.report(task, engine::Detail::summary));
            if (summary.at("name") == proposal->file()) proposal->adopt(task, summary.at("arguments"));
          }
          proposal->note_state(task, state);
        }
      });
}

void add_plan_routes(Router& router) {
  router.get("/plans", Role::viewer, list_proposals, Reach::checked);
  router.get("/plans/{}", Role::viewer, show_proposal, Reach::checked);
  router.post("/plans/check", Role::viewer, check_plan, Reach::checked, Replay::none);
  router.post("/plans", Role::operator_, solve_plan, Reach::checked, Replay::none);
  router.post("/plans/{}/run", Role::operator_, run_plan, Reach::checked, Replay::none);
  router.post("/plans/{}/stop", Role::operator_, stop_plan, Reach::checked, Replay::none);
}

}  // namespace interlock::server
