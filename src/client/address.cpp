#include "client/address.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>

#include "base/error.hpp"

namespace interlock::client {
namespace {

std::string or_variable(std::string given, const char* name) {
  const char* const value = std::getenv(name);
  return given.empty() && value != nullptr ? value : std::move(given);
}

std::vector<std::string> words_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace

Address Address::find(const Path& folder, Choice choice) {
  std::vector<std::string> urls = words_of(or_variable(std::move(choice.server), "INTERLOCK_SERVER"));
  const bool insists_on_local = urls.size() == 1 && urls[0] == "local";
  if (insists_on_local) urls.clear();
  Address address = {.authority = or_variable(choice.authority, "INTERLOCK_CA")};
  try {
    address.workspace = workspace::Workspace::find(folder);
  } catch (const Error&) {
    if (urls.empty()) throw;
  }
  const Json settings = address.workspace ? address.workspace->settings() : Json::object();
  if (settings.contains("server")) {
    const Json& named = settings["server"];
    address.may_start = false;
    if (urls.empty() && !insists_on_local)
      urls = named.is_array() ? named.get<std::vector<std::string>>() : words_of(named);
  }
  if (address.authority.empty() && settings.contains("ca"))
    address.authority = address.workspace->root() / settings["ca"].get<std::string>();
  std::ranges::transform(urls, std::back_inserter(address.servers), http::Origin::read);

  // A token that is set for a team's server means nothing to that of a workspace of one's own.
  if (!address.is_remote() && !insists_on_local && choice.token.empty()) return address;
  const std::vector<std::string> words = words_of(or_variable(std::move(choice.token), "INTERLOCK_TOKEN"));
  if (words.size() > 1) reject("a token is one word, such as `interlock token create` prints");
  if (!words.empty()) address.token = words[0];
  return address;
}

void Address::pass_on(Environment& environment) const {
  environment["INTERLOCK_SERVER"] =
      is_remote() ? fmt::to_string(fmt::join(servers | std::views::transform(&http::Origin::url), ","))
                  : "local";
  environment["INTERLOCK_TOKEN"] = token;
  if (!authority.empty()) environment["INTERLOCK_CA"] = std::filesystem::absolute(authority);
  if (workspace) environment["INTERLOCK_WORKSPACE"] = workspace->root();
}

}  // namespace interlock::client
