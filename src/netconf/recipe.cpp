#include "netconf/recipe.hpp"

#include "base/error.hpp"

namespace interlock::netconf {

bool uses_store(const device::Function& function) {
  const std::string& name = function.name;
  return name == "push" || name == "sync_to" || name == "diff";
}

Recipe Recipe::render(remote::Request& request, device::Reply& reply, const device::Function& function,
                      remote::Templates& templates) {
  constexpr auto kXml = remote::Syntax::xml;
  const Json& fields =
      request.recipe(uses_store(function) ? request.job.library->function("push") : function);
  const auto taken = [&](remote::Rendered rendered) {
    std::ranges::move(rendered.peers_read, std::back_inserter(reply.peers_read));
    return std::move(rendered.text);
  };
  const auto field = [&](const std::string& name) {
    if (!fields[name].is_string()) reject("functions/{}.yaml: `{}` must be text", function.name, name);
    return taken(templates.render_text(request, fields[name], kXml));
  };
  if (fields.contains("edit")) return {.edit = field("edit")};
  if (fields.contains("rpc") && !uses_store(function)) {
    return {.rpc = field("rpc"), .expect = fields.contains("expect") ? field("expect") : ""};
  }
  if (!uses_store(function)) {
    reject(
        "f_{0} has no way to run over NETCONF: give functions/{0}.yaml an `edit` or an `rpc` under `run: "
        "netconf:`",
        function.name);
  }
  if (!remote::Templates::find(request, kXml)) return {};
  return {.edit = taken(templates.render_configuration(request, kXml))};
}

}  // namespace interlock::netconf
