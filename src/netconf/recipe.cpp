#include "netconf/recipe.hpp"

#include "base/error.hpp"
#include "remote/recipe.hpp"
#include "yang/xml_document.hpp"

namespace interlock::netconf {
namespace {

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size()))
    text.replace(at, old.size(), fresh);
  return text;
}

// Templates escape quotes, which a reply's text has as they are.
std::string with_plain_quotes(std::string xml) {
  return replaced(replaced(std::move(xml), "&#39;", "'"), "&#34;", "\"");
}

// Masks the secrets also as templates and replies spell them.
void hide_escaped(remote::Secrets& secrets) {
  for (const std::string& secret : std::set(secrets.hidden())) {
    const std::string escaped = replaced(yang::escape_xml(secret), "&quot;", "\"");
    secrets.hide(escaped);
    secrets.hide(replaced(replaced(escaped, "'", "&#39;"), "\"", "&#34;"));
  }
}

}  // namespace

std::string plain_text(std::string xml) {
  xml = replaced(replaced(with_plain_quotes(std::move(xml)), "&lt;", "<"), "&gt;", ">");
  return replaced(std::move(xml), "&amp;", "&");
}

bool uses_store(const device::Function& function) {
  const std::string& name = function.name;
  return name == "push" || name == "sync_to" || name == "diff";
}

Recipe Recipe::render(remote::Request& request, device::Reply& reply, const device::Function& function,
                      remote::Templates& templates) {
  constexpr auto kXml = remote::Syntax::xml;
  const Json& fields =
      request.recipe(uses_store(function) ? request.job.library->function("push") : function);
  const auto field = [&](const std::string& name) {
    if (!fields[name].is_string()) reject("functions/{}.yaml: `{}` must be text", function.name, name);
    return remote::take_text(templates.render_text(request, fields[name], kXml), reply);
  };
  if (fields.contains("edit")) return {.edit = field("edit")};
  if (fields.contains("rpc") && !uses_store(function)) {
    Recipe recipe = {.rpc = field("rpc")};
    if (fields.contains("expect")) recipe.expect = with_plain_quotes(field("expect"));
    if (function.reconnect)
      recipe.probe =
          remote::take_text(templates.render_text(request, function.reconnect->probe, kXml), reply);
    hide_escaped(request.secrets);
    return recipe;
  }
  if (!uses_store(function)) {
    reject(
        "f_{0} has no way to run over NETCONF: give functions/{0}.yaml an `edit` or an `rpc` under `run: "
        "netconf:`",
        function.name);
  }
  if (!remote::Templates::find(request, kXml)) return {};
  return {.edit = remote::take_text(templates.render_configuration(request, kXml), reply)};
}

}  // namespace interlock::netconf
