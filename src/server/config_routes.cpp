// Reading and writing the config trees of a task's devices.

#include <future>

#include "base/json_writer.hpp"
#include "base/off_loop.hpp"
#include "remote/endpoint.hpp"
#include "server/driver_registry.hpp"
#include "server/service_routes.hpp"
#include "yang/catalog.hpp"
#include "yang/stored_config.hpp"

namespace interlock::server {
namespace {

using engine::Names;
using yang::StoredEdit;

struct DeviceTree {
  std::string device;
  std::string schema;  // Empty: the package's, or else the workspace's.
  std::string text;    // As stored, and afterwards the result.
  std::shared_ptr<const yang::Schema> package;
};

// Does one request's work on trees. It touches nothing of the server, so that it can have a thread of its
// own.
class TreeWork {
 public:
  TreeWork(const Path& workspace, const Json& fields)
      : workspace_(workspace), fields_(fields), vault_(workspace) {}

  std::string result_for(const DeviceTree& tree) {
    const yang::Schema* schema = schema_of(tree);
    if (schema == nullptr)
      reject("the schema of {} is no longer in .interlock/yang: run `interlock device sync-from`",
             tree.device);
    try {
      const yang::Location location(schema->root(), fields_.value("path", "/"));
      const std::string operation = fields_.at("operation");
      if (operation == "get")
        return to_text(yang::read_stored(tree.text, location, fields_.value("xml", false)));
      if (fields_.contains("values"))
        return edit(operation, location, fields_["values"][tree.device]).applied_to(tree.text);
      if (!shared_.contains(schema))
        shared_.emplace(schema, edit(operation, location, fields_.value("value", Json())));
      return shared_.at(schema).applied_to(tree.text);
    } catch (const Error& error) {
      const bool unknown_node =
          std::string_view(error.what()).find("no configuration node") != std::string_view::npos;
      const std::string hint = tree.schema.empty() && !tree.package
                                   ? "Its schema is the modules in the workspace's folder yang/.\n"
                                   : "";
      const std::string more = unknown_node ? "\n" + hint + schema->describe_faults() : "";
      fail(error.kind(), "{}: {}{}", tree.device, error.what(), more.substr(0, more.rfind('\n')));
    }
  }

 private:
  const yang::Schema* schema_of(const DeviceTree& tree) {
    if (tree.schema.empty() && tree.package) return tree.package.get();
    std::shared_ptr<const yang::Schema>& schema = schemas_[tree.schema];
    if (!schema)
      schema = tree.schema.empty() ? yang::workspace_schema(workspace_)
                                   : yang::kept_schema(workspace_, tree.schema);
    return schema.get();
  }

  StoredEdit edit(const std::string& operation, const yang::Location& location, const Json& data) {
    using enum StoredEdit::Operation;
    static const std::map<std::string, StoredEdit::Operation> operations = {
        {"merge", merge}, {"replace", replace}, {"delete", remove}};
    if (!operations.contains(operation)) reject("`operation` is get, merge, replace or delete");
    return {operations.at(operation), location, data, fields_.value("source", "the data"), vault_};
  }

  const Path& workspace_;
  const Json& fields_;
  yang::Vault vault_;
  std::map<std::string, std::shared_ptr<const yang::Schema>> schemas_;
  std::map<const yang::Schema*, StoredEdit> shared_;  // The edit for all devices, by schema.
};

// Compiling a vendor's schema takes seconds, which the server's one thread cannot spare.
Async<> work_on(Services& services, const Json& fields, std::vector<DeviceTree>& trees) {
  return off_loop(services.loop, [&] {
    TreeWork work(services.workspace.root(), fields);
    for (DeviceTree& tree : trees) tree.text = work.result_for(tree);
  });
}

// A device is read once before its tree is first used, which also gives its schema.
Async<> meet_new_devices(Services& services, engine::Transaction& transaction, engine::AreaId area,
                         const Names& devices) {
  const device::Access& access = *transaction.caller().access;
  engine::Selector strangers;
  for (const std::string& name : devices) {
    const network::Record& record = *transaction.view(area).device(name);
    if (is_simulated(record.attributes, access)) continue;
    if (remote::driver_name(record.attributes, access) != "netconf") {
      if (package_schema(services, record.attributes)) continue;
      reject("{} has no config tree, because its driver is neither netconf nor sim, and no package models it",
             name);
    }
    if (!record.notes.find("schema")) strangers.names.push_back(name);
  }
  if (strangers.names.empty()) co_return;
  if (&transaction.view(area) != &transaction.view()) {
    reject("the store has no configuration of {} yet: run `interlock device sync-from`",
           list_some(strangers.names));
  }
  engine::Invocation sync = {.function = "sync_from"};
  const auto applied = co_await transaction.apply(transaction.open(std::move(strangers)), std::move(sync));
  if (applied.failure) throw Error(*applied.failure);
}

Async<std::string> use_config(Services& services, Request& request) {
  const Json fields = request.take_json();
  const engine::AreaId area = fields.at("region");
  const std::string operation = fields.at("operation");
  const bool reads = operation == "get";
  engine::Transaction transaction = co_await services.enter(request);
  Names devices = co_await transaction.devices(area, reads ? engine::Mode::shared : engine::Mode::exclusive);
  if (fields.contains("values")) {
    for (const auto& [name, value] : fields["values"].get_ref<const Json::object_t&>()) {
      if (!std::ranges::binary_search(devices, name) && !transaction.has_given_up_on(name))
        reject("{} is not in the region", name);
    }
    std::erase_if(devices, [&](const std::string& name) { return !fields["values"].contains(name); });
  }
  co_await meet_new_devices(services, transaction, area, devices);

  std::vector<DeviceTree> trees;
  for (const std::string& name : devices) {
    if (transaction.has_given_up_on(name)) continue;
    const network::Record& record = *transaction.view(area).device(name);
    const network::Attributes& notes = record.notes;
    trees.push_back({name, notes.get_text("schema").value_or(""), notes.get_text("config").value_or("{}"),
                     package_schema(services, record.attributes)});
  }
  co_await work_on(services, fields, trees);

  JsonWriter out;
  out.open('{').key("values").open('{');
  std::vector<network::Change> changes;
  for (const DeviceTree& tree : trees) {
    if (reads) {
      out.key(tree.device).raw(tree.text);
      continue;
    }
    const network::Attributes& notes = transaction.view().device(tree.device)->notes;
    const std::string_view stored = notes.find("config").value_or("{}");
    if (stored == tree.text) continue;
    network::Attributes& written = changes.emplace_back(network::Change{.key = tree.device}).after.notes;
    written.set("config", tree.text);
    // Until the next push or sync, so that a service's push can list the edits that it carries along.
    if (!notes.find("config_before")) written.set("config_before", stored);
  }
  if (!reads) co_await transaction.edit("config " + operation, std::move(changes));
  co_return out.close('}').close('}').take();
}

}  // namespace

void add_config_routes(Router& router) { router.within_task("config", use_config); }

}  // namespace interlock::server
