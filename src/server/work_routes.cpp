// What a running task does: open regions, lock them, read, write and apply functions.

#include "engine/edits.hpp"
#include "remote/endpoint.hpp"
#include "server/fields.hpp"
#include "server/listing.hpp"
#include "server/services.hpp"

namespace interlock::server {
namespace {

using engine::Mode;
using engine::Transaction;
using network::Subject;

engine::AreaId area_in(const Json& fields) { return fields.at("region"); }

Subject subject_in(const Json& fields) {
  return fields.value("links", false) ? Subject::link : Subject::device;
}

Async<std::string> open_region(Services& services, Request& request) {
  Transaction transaction = co_await services.enter(request);
  co_return to_text({{"region", transaction.open(read_selector(request.take_json()))}});
}

Async<std::string> lock_regions(Services& services, Request& request) {
  const Json fields = request.take_json();
  std::vector<std::pair<engine::AreaId, Mode>> wanted;
  for (const Json& area : fields.value("read", Json::array())) wanted.emplace_back(area, Mode::shared);
  for (const Json& area : fields.value("write", Json::array())) wanted.emplace_back(area, Mode::exclusive);
  Transaction transaction = co_await services.enter(request);
  co_await transaction.lock(std::move(wanted));
  co_return "{}";
}

Async<std::string> get_values(Services& services, Request& request) {
  const Json fields = request.take_json();
  const Subject subject = subject_in(fields);
  const bool whole = !fields.contains("attribute");
  const std::string attribute = fields.value("attribute", "");
  Transaction transaction = co_await services.enter(request);
  const engine::Names keys = co_await engine::keys_of(transaction, area_in(fields), subject, Mode::shared);

  const network::Draft& view = transaction.view(area_in(fields));
  const bool links = subject == Subject::link;
  JsonWriter out;
  out.open('{').key("values").open(links ? '[' : '{');
  for (const std::string& key : keys) {
    const network::Attributes& attributes = view.find(subject, key)->attributes;
    const std::string_view value = whole ? attributes.text() : attributes.find(attribute).value_or("null");
    if (links) {
      write_link(out.open('{'), key).key("value").raw(value).close('}');
    } else {
      out.key(key).raw(value);
    }
  }
  co_return out.close(links ? ']' : '}').close('}').take();
}

engine::Values read_values(const Json& fields) {
  engine::Values values;
  if (!fields.contains("values")) {
    values.all = to_text(fields.at("value"));
  } else if (subject_in(fields) == Subject::link) {
    for (const Json& link : fields["values"])
      values.each.emplace_back(read_link(link).key(), to_text(link.at("value")));
  } else {
    for (const auto& item : fields["values"].get_ref<const Json::object_t&>()) {
      values.each.emplace_back(item.first, to_text(item.second));
    }
  }
  return values;
}

Async<std::string> set_values(Services& services, Request& request) {
  const Json fields = request.take_json();
  const std::string attribute = fields.at("attribute");
  Transaction transaction = co_await services.enter(request);
  co_await engine::set_attribute(transaction, area_in(fields), subject_in(fields), attribute,
                                 read_values(fields));
  co_return "{}";
}

// A device with no host is reached by its name. The host's key is then all that keeps whoever chooses names
// from sending the server, with its passwords, anywhere.
void check_new_name(const Request& request, const Transaction& transaction,
                    const network::Attributes& attributes) {
  if (request.principal->role == Role::admin) return;
  remote::Secrets secrets(transaction.caller().access);
  const remote::Endpoint endpoint("", attributes, *transaction.caller().access, secrets);
  if (endpoint.host().empty() && endpoint.flag("accept_new_host_keys").value_or(false))
    forbid("only an admin may name a device that has no `host` while accept_new_host_keys is on");
}

Async<std::string> add_members(Services& services, Request& request) {
  const Json fields = request.take_json();
  Transaction transaction = co_await services.enter(request);
  if (fields.contains("link")) {
    const auto attributes = network::Attributes::from_json(fields.value("attributes", Json::object()));
    co_await engine::add_link(transaction, area_in(fields), read_link(fields["link"]), attributes);
    co_return "{}";
  }
  check_new_name(request, transaction, {});
  std::vector<std::pair<std::string, network::Attributes>> devices;
  for (const auto& item : fields.at("devices").get_ref<const Json::object_t&>()) {
    devices.emplace_back(item.first, network::Attributes::from_json(item.second));
  }
  co_await engine::add_devices(transaction, area_in(fields), std::move(devices));
  co_return "{}";
}

Async<std::string> remove_members(Services& services, Request& request) {
  const Json fields = request.take_json();
  only_fields(fields, {"region", "devices", "link"});
  Transaction transaction = co_await services.enter(request);
  if (fields.contains("link")) {
    co_await engine::remove_link(transaction, area_in(fields), read_link(fields["link"]));
    co_return "{}";
  }
  std::optional<engine::Names> names;
  if (fields.contains("devices")) names = fields["devices"].get<engine::Names>();
  co_await engine::remove_devices(transaction, area_in(fields), std::move(names));
  co_return "{}";
}

Async<std::string> rename_member(Services& services, Request& request) {
  const Json fields = request.take_json();
  const std::string name = fields.at("name");
  const std::string new_name = fields.at("to");
  Transaction transaction = co_await services.enter(request);
  if (const network::Record* record = transaction.view().device(name))
    check_new_name(request, transaction, record->attributes);
  co_await engine::rename_device(transaction, area_in(fields), name, new_name);
  co_return "{}";
}

Async<std::string> describe_function(Services& services, Request& request) {
  const std::string name = request.take_json().at("function");
  const Transaction transaction = co_await services.enter(request);
  co_return to_text({{"kind", name_of(transaction.caller().library->function(name).kind)}});
}

Async<std::string> apply_function(Services& services, Request& request) {
  const Json fields = request.take_json();
  Transaction transaction = co_await services.enter(request);
  engine::Invocation invocation = read_invocation(fields);
  request.principal->check_invocation(invocation);
  const Transaction::Applied applied = co_await transaction.apply(area_in(fields), std::move(invocation));

  if (!transaction.options().dry_run) {
    for (const engine::Attempt& attempt : applied.step->attempts)
      note_drift(services, applied.step->op, attempt.device, attempt.outcome, attempt.output);
  }

  const bool writes = rollback::writes_device(applied.step->kind);
  JsonWriter out;
  out.open('{').key("results").open('{');
  for (const engine::Attempt& attempt : applied.step->attempts) {
    if (!attempt.went_wrong())
      out.key(attempt.device).string(writes ? name_of(attempt.outcome) : attempt.output);
  }
  out.close('}').key("failures").open('{');
  for (const engine::Attempt& attempt : applied.step->attempts) {
    if (attempt.went_wrong()) out.key(attempt.device).string(attempt.message);
  }
  out.close('}');
  if (applied.failure) out.members(error_body(*applied.failure));
  co_return out.close('}').take();
}

Async<std::string> read_devices(Services& services, Request& request) {
  const Json fields = request.take_json();
  engine::Invocation invocation = read_invocation(fields);
  request.principal->check_invocation(invocation);
  const auto seen = [&services, function = invocation.function](const std::string& device,
                                                                const device::Reply& reply) {
    note_drift(services, function, device, reply.outcome, reply.output);
  };
  return services.engine.read_devices(read_selector(fields.at("devices")), std::move(invocation),
                                      services.caller(request, fields), seen);
}

}  // namespace

void add_work_routes(Router& router) {
  router.within_task("regions", open_region);
  router.within_task("lock", lock_regions);
  router.within_task("get", get_values);
  router.within_task("set", set_values);
  router.within_task("add", add_members);
  router.within_task("remove", remove_members);
  router.within_task("rename", rename_member);
  router.within_task("apply", apply_function);
  router.within_task("function", describe_function);
  router.post("/exec", Role::operator_, read_devices, Reach::checked, Replay::none);
}

}  // namespace interlock::server
