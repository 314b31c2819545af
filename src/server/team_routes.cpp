// A team's members, and the versions of its files.

#include "base/text.hpp"
#include "cluster/leadership.hpp"
#include "server/log.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

cluster::Leadership& team_of(const Services& services) {
  if (services.team == nullptr)
    reject(
        "this workspace's store is not in PostgreSQL, so it has no team, and reads its files as they are; "
        "`interlock store move URL` makes one");
  return *services.team;
}

Async<std::string> show_team(Services& services, Request& /*request*/) {
  co_return to_text(team_of(services).report());
}

Async<std::string> show_versions(Services& services, Request& /*request*/) {
  co_return to_text({{"versions", team_of(services).versions()}});
}

Async<std::string> show_published(Services& services, Request& request) {
  cluster::Leadership& team = team_of(services);
  const std::int64_t number = request.number("version").value_or(team.version().number);
  co_return to_text({{"number", number}, {"files", cluster::encode_files(team.files_of(number))}});
}

Async<std::string> publish_version(Services& services, Request& request) {
  cluster::Leadership& team = team_of(services);
  const Json fields = request.take_json();
  const bool goes_back = fields.contains("version");
  if (goes_back == fields.contains("files")) reject("give either `files` or `version`");
  const store::Files files =
      goes_back ? team.files_of(fields["version"]) : cluster::decode_files(fields["files"]);
  const std::string note =
      fields.value("note", goes_back ? "Back to version " + to_text(fields["version"]) : "");
  const std::int64_t before = team.version().number;
  const Json paths = cluster::compare_files(team.files_of(before), files);
  if (!goes_back && !paths["removed"].empty() && !fields.value("allow_removals", false) &&
      files.contains("interlock.yaml")) {
    fail(Error::Kind::refused,
         "that would remove {}; give --allow-removals, or get them with `interlock checkout`",
         list_some(paths["removed"].get<std::vector<std::string>>()));
  }
  team.publish(files, request.principal->name, note);
  refresh_rules(services);
  Json answer = team.versions().back();
  answer["changed"] = team.version().number != before;
  if (answer["changed"]) log_info("version published", answer);
  answer["paths"] = paths;
  co_return to_text(answer);
}

}  // namespace

void add_team_routes(Router& router) {
  router.get("/team", Role::viewer, show_team);
  router.get("/versions", Role::viewer, show_versions);
  router.get("/published", Role::admin, show_published);
  router.post("/versions", Role::admin, publish_version);
}

}  // namespace interlock::server
