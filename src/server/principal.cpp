#include "server/principal.hpp"

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "remote/reserved.hpp"
#include "server/refusal.hpp"

namespace interlock::server {
namespace {

constexpr std::array<std::string_view, 4> kRoleNames = {"anyone", "viewer", "operator", "admin"};

// References that were there already, as in a config tree that is written whole, are somebody else's doing.
void check_new_references(std::string_view text, std::string_view before) {
  for (const std::string_view source : {"secret:file:", "secret:env:"}) {
    for (std::size_t at = text.find(source); at != std::string_view::npos; at = text.find(source, at + 1)) {
      const std::size_t end = std::min(text.find('"', at), text.size() - 1);
      if (before.find(text.substr(at, end + 1 - at)) == std::string_view::npos)
        forbid(fmt::format("only an admin may write a {} reference, which makes the server read it", source));
    }
  }
}

void check_program(const Json& value) {
  if (!value.is_string() || !lower_case(value.get<std::string>()).ends_with(".p4")) return;
  const Path path = value.get<std::string>();
  if (path.is_absolute() || std::ranges::count(path, "..") > 0)
    forbid("only an admin may name a P4 program outside the workspace");
}

}  // namespace

std::string_view name_of(Role role) { return kRoleNames.at(static_cast<std::size_t>(role)); }

Role role_named(std::string_view name) {
  const auto* found = std::find(kRoleNames.begin() + 1, kRoleNames.end(), name);
  if (found == kRoleNames.end()) reject("a role is viewer, operator or admin, not {}", quote(name));
  return static_cast<Role>(found - kRoleNames.begin());
}

void Principal::check_region(const region::Region& wanted) const {
  if (region && !includes(*region, wanted))
    forbid(fmt::format("the token {} is confined to {}, and {} reaches outside it", name, region->label(),
                       wanted.label()));
}

void Principal::check_device(const std::string& device) const {
  if (region) check_region(region::Region::from_names({device}));
}

void Principal::check_edit(std::string_view op, const network::Change& change) const {
  if (role == Role::admin || op == "rename") return;  // Which writes a record that was there already.
  check_new_references(change.after.attributes.text(), change.before.attributes.text());
  check_new_references(change.after.notes.text(), change.before.notes.text());
  if (change.subject != network::Subject::device) return;
  for (const auto& attribute : change.after.attributes) {
    const std::string key = attribute.name();
    if (key == "p4_program") check_program(change.after.attributes.get(key));
    if (remote::is_reserved(key) && change.before.attributes.find(key).value_or("null") != attribute.value)
      forbid(
          fmt::format("only an admin may set `{}`, which tells the server how to treat {}", key, change.key));
  }
}

void Principal::check_invocation(const engine::Invocation& invocation) const {
  if (role == Role::admin) return;
  check_new_references(to_text(invocation.arguments), "");
  for (const auto& argument : invocation.arguments.items()) {
    if (argument.key() == "p4_program" || argument.key() == "program") check_program(argument.value());
    if (argument.key().starts_with("ansible_")) forbid("only an admin may give Ansible's own variables");
  }
}

bool Principal::sees_task(const std::string& summary) const {
  if (!region) return true;
  const std::string confined_to = Json::parse(summary).value("confined_to", "");
  return confined_to == region->pattern() ||
         (!confined_to.empty() && includes(*region, region::Region::from_pattern(confined_to)));
}

}  // namespace interlock::server
