// The cost of a P4 program that the request brings.

#include "p4/syntax/confinement.hpp"
#include "server/children.hpp"
#include "server/fields.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

constexpr std::size_t kMostProgramBytes = 4 << 20;
constexpr std::size_t kMostProgramFiles = 200;
constexpr std::chrono::seconds kCostTimeLimit{30};

// The profile is not checked as a program is, so it has a name that no #include may spell.
constexpr const char* kProfileFile = "[traffic]";

// Any other target would be a file of the server's.
std::string shipped_target(const std::string& name) {
  if (!p4::stays_below(name) || name.find_first_of("./") != std::string::npos ||
      !exists(data_folder() / "p4/targets" / (name + ".yaml")))
    reject("`target` must name one of Interlock's own, such as paper or dpdk");
  return name;
}

Errand cost_errand(const Request& request, const Json& fields) {
  Errand errand = {
      .user = request.principal->name, .files = fields.at("files"), .time_limit = kCostTimeLimit};
  if (errand.files.size() > kMostProgramFiles) reject("a program may have {} files", kMostProgramFiles);
  for (const auto& file : errand.files) {
    if (!p4::stays_below(file.first))
      reject("{} is not a plain, relative name for a file", quote(file.first));
  }
  const std::string program = fields.at("program");
  if (!errand.files.contains(program)) reject("the `program` {} is not among the `files`", quote(program));
  errand.arguments = {"p4", "cost", "@" + program};

  if (fields.contains("target")) errand.arguments.push_back("--target=" + shipped_target(fields["target"]));
  for (std::string option : {"line_rate", "frame_size", "clock", "budget", "cache_miss", "part", "by"}) {
    const Json value = fields.value(option, Json(""));
    std::ranges::replace(option, '_', '-');
    if (!value.is_string() || !value.get_ref<const std::string&>().empty())
      errand.arguments.push_back(
          fmt::format("--{}={}", option, value.is_string() ? value.get<std::string>() : to_text(value)));
  }
  return errand;
}

Async<std::string> cost_program(Services& services, Request& request) {
  if (request.body.size() > kMostProgramBytes) reject("a program may have {} MB", kMostProgramBytes >> 20);
  const Json fields = request.take_json();
  only_fields(fields, {"files", "program", "traffic", "target", "line_rate", "frame_size", "clock", "budget",
                       "cache_miss", "part", "by"});
  Errand errand = cost_errand(request, fields);
  try {
    for (auto& [name, text] : errand.files) text = p4::confined(text, name);
  } catch (const Error& error) {
    co_return diagnostics_of(error.what(), errand.files);
  }
  if (fields.contains("traffic")) {
    errand.files[kProfileFile] = fields["traffic"];
    errand.arguments.insert(errand.arguments.end(), {"--traffic", fmt::format("@{}", kProfileFile)});
  }
  const Children::Result result = co_await services.children->run(errand);
  const Json& answer = result.answer;
  co_return answer.contains("error") ? diagnostics_of(answer["error"].value("message", ""), errand.files)
                                     : to_text(answer);
}

}  // namespace

void add_p4_routes(Router& router) {
  router.post("/p4/cost", Role::viewer, cost_program, Reach::checked, Replay::none);
}

}  // namespace interlock::server
