#include "netconf/discovery.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "remote/text.hpp"
#include "yang/catalog.hpp"

namespace interlock::netconf {
namespace {

using Modules = std::map<std::string, yang::Module>;

// ietf-netconf defines no configuration, and asking netconfd for it twice crashes it. This has the names that
// other modules import from it or augment.
constexpr std::string_view kProtocolOutline = R"(module ietf-netconf {
  namespace "urn:ietf:params:xml:ns:netconf:base:1.0"; prefix nc; revision 2011-06-01;
  feature writable-running; feature candidate; feature confirmed-commit; feature rollback-on-error;
  feature validate; feature startup; feature url; feature xpath;
  typedef session-id-type { type uint32; }
  typedef session-id-or-zero-type { type uint32; }
  typedef error-tag-type { type string; }
  typedef error-severity-type { type string; }
  typedef edit-operation-type { type string; }
  rpc get; rpc get-config; rpc edit-config; rpc copy-config; rpc commit; rpc validate;
})";

// A module is a capability like "urn:example?module=name&revision=2020-01-01&features=a,b".
void add_from_hello(const Session& session, Modules& modules) {
  for (const std::string_view uri : session.capabilities()) {
    yang::Module module;
    for (const std::string_view field : remote::split(uri, "?&;")) {
      const std::string_view value = field.substr(field.find('=') + 1);
      if (field.starts_with("module=")) module.name = value;
      if (field.starts_with("revision=")) module.revision = value;
      if (!field.starts_with("features=")) continue;
      for (const std::string_view feature : remote::split(value, ",")) module.features.emplace_back(feature);
    }
    if (!module.name.empty()) modules.try_emplace(module.name, module);
  }
}

// Modules of YANG 1.1 are only in the library (RFC 7895, RFC 8525).
void add_from_library(Session& session, Modules& modules, Deadline deadline) {
  const bool sets = session.offers("yang-library:1.1");
  if (!sets && !session.offers("yang-library:1.0")) return;
  const std::string_view top = sets ? "yang-library" : "modules-state";
  const yang::XmlDocument reply = session.call(
      fmt::format(R"(<get><filter type="subtree"><{} xmlns="urn:ietf:params:xml:ns:yang:ietf-yang-library"/>)"
                  "</filter></get>",
                  top),
      deadline);
  const yang::Element library = reply.root()["data"][top];
  for (const yang::Element set : sets ? library.children("module-set") : std::vector{library}) {
    for (const yang::Element entry : set.children("module")) {
      if (entry["conformance-type"].word() == "import") continue;
      yang::Module module = {entry["name"].word(), entry["revision"].word()};
      for (const yang::Element feature : entry.children("feature")) module.features.push_back(feature.word());
      modules.insert_or_assign(module.name, module);
    }
  }
}

std::optional<std::string> fetch_module(Session& session, const std::string& name,
                                        const std::string& revision, Deadline deadline) {
  if (name == "ietf-netconf") return std::string(kProtocolOutline);
  try {
    const yang::XmlDocument reply = session.call(
        fmt::format(R"(<get-schema xmlns="urn:ietf:params:xml:ns:yang:ietf-netconf-monitoring">)"
                    "<identifier>{}</identifier>{}</get-schema>",
                    yang::escape_xml(name),
                    revision.empty() ? "" : fmt::format("<version>{}</version>", yang::escape_xml(revision))),
        deadline);
    return reply.root()["data"].text();
  } catch (const Refusal& refusal) {
    // A refusal that may pass must not be remembered as a module that is missing.
    if (refusal.tag() == "access-denied" || refusal.tag() == "resource-denied") throw;
    return std::nullopt;
  }
}

}  // namespace

std::shared_ptr<const yang::Schema> discover_schema(Session& session, const Path& workspace,
                                                    Deadline deadline) {
  const auto fetch = [&](const std::string& name, const std::string& revision) {
    return fetch_module(session, name, revision, deadline);
  };
  if (session.schema_name.empty()) {
    Modules modules;
    add_from_hello(session, modules);
    add_from_library(session, modules, deadline);
    modules.erase("ietf-netconf");
    session.modules.clear();
    for (auto& [name, module] : modules) session.modules.push_back(std::move(module));
    session.schema_name = yang::schema_name(session.modules, fetch);
  }
  return yang::device_schema(workspace, session.schema_name, session.modules, fetch);
}

}  // namespace interlock::netconf
