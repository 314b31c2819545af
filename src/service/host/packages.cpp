// Loading and unloading packages.

#include "base/error.hpp"
#include "base/off_loop.hpp"
#include "service/host/host.hpp"
#include "service/queries.hpp"
#include "tree/json.hpp"

namespace interlock::service {
namespace {

constexpr Duration kImportTimeout = std::chrono::minutes(1);

// Devices are left out: they meet a model's rules where a change touches them.
void check_stored_data(const State& state) {
  tree::Node devices_alone = {.shape = state.layers.data.shape};
  if (const tree::Node* devices = state.layers.data.child("tailf-ncs:devices")) devices_alone.put(*devices);
  state.catalog->validator().check(devices_alone, tree::Cursor(state.layers.data));
}

// Devices break their own models, and have more than those define.
bool fits_its_model(const tree::Node& node) {
  const tree::Shape& shape = *node.shape;
  if (&shape == &tree::unknown_shape() || !shape.config) return false;
  try {
    if (shape.has_value()) tree::make_leaf(shape, node.value);
    for (std::size_t i = 0; i < shape.keys; ++i) tree::make_leaf(*shape.children[i], node.key_value(i));
    return true;
  } catch (const Error&) {
    return false;
  }
}

void check_tree_fits(const tree::Node& stored, const DeviceType& model, const std::string& device) {
  const std::string source =
      fmt::format("{} does not allow the stored configuration of {}", model.package->name, device);
  tree::Node read = {.shape = model.mount.get()};
  read_json(read, nullptr, to_json(stored, fits_its_model), tree::Trust::upgrade, source);
  if (to_json(read) != to_json(read, [](const tree::Node& node) { return node.shape->config; }))
    reject("{}: some of it would be operational data", source);
}

// What a device's old model allowed of its tree, and of what services cover there, the new one must allow.
void check_device_trees(const State& before, const Catalog& after) {
  const tree::Node* devices = before.layers.data.child("tailf-ncs:devices");
  if (devices == nullptr) return;
  for (const tree::Node* device : devices->entries((*devices->shape)["device"])) {
    const std::string type = device->text("device-type");
    const DeviceType* was = before.catalog->device_type(type);
    const DeviceType* is = after.device_type(type);
    if (was == nullptr || (is != nullptr && was->package == is->package)) continue;
    const tree::Route route = device_route(before.layers.data, device->value);
    for (const tree::Node* layer : {&before.layers.data, &before.layers.base}) {
      const tree::Node* stored = find(*layer, route);
      if (stored == nullptr || stored->children.empty()) continue;
      if (is == nullptr) {
        reject(
            "the package {} is still needed by the stored configuration of {}; to upgrade it, load the new "
            "one over it",
            was->package->name, device->value);
      }
      check_tree_fits(*stored, *is, device->value);
    }
  }
}

// Each list entry is stored under its path, which names its module.
void check_unused(const Package& package, const Catalog& after, const Resources& resources) {
  for (const Module& module : package.modules) {
    const Statement* xmlns = module.top.find("namespace");
    if (xmlns == nullptr || after.has_namespace(xmlns->argument)) continue;
    const std::string step = fmt::format("/{}:", module.name());
    for (const auto& [key, record] : resources) {
      if (key.starts_with('/') && key.find(step) < key.find('['))
        reject("the package {} is still needed by {}; delete that first", package.name, key);
    }
  }
}

}  // namespace

Async<> Host::store_packages(engine::Transaction& transaction, const Catalog::Packages& added,
                             const std::vector<std::string>& removed) {
  Catalog::Packages all = store_.state().catalog->packages();
  std::vector<network::Change> changes;
  for (const std::string& name : removed) {
    if (all.erase(name) == 0) fail(Error::Kind::not_found, "no package named {} is loaded", name);
    changes.push_back(
        {network::Change::Kind::remove, network::Subject::resource, std::string(kPackagePrefix) + name});
  }
  for (const auto& [name, package] : added) {
    const auto kind = all.contains(name) ? network::Change::Kind::update : network::Change::Kind::add;
    changes.push_back({kind, network::Subject::resource, std::string(kPackagePrefix) + name});
    changes.back().after.notes.set("package", package->to_text());
    all[name] = package;
  }
  const auto catalog = std::make_shared<const Catalog>(std::move(all));
  for (const std::string& name : removed)
    check_unused(*store_.state().catalog->packages().at(name), *catalog,
                 server_.engine.inventory().resources());
  check_device_trees(store_.state(), *catalog);
  check_stored_data(store_.load_with(catalog, true));
  co_await transaction.edit("package", std::move(changes));
}

Async<std::string> Host::load_packages(Course course, Json packages, std::vector<std::string> removed) {
  Catalog::Packages added;
  const std::function<void()> read = [&] {
    for (const Json& fields : packages) {
      const auto package =
          std::make_shared<Package>(fields.at("folder"), fields.at("files").get<Package::Files>());
      if (package->has_python()) {
        package->callbacks = stages_.python().call(*package, *course.caller.access, {{"callback", nullptr}},
                                                   nullptr, kImportTimeout);
      }
      if (!added.emplace(package->name, package).second)
        reject("two of the packages are named {}", package->name);
    }
  };
  co_await off_loop(server_.loop, read);
  Turnstile::Turn alone;
  const Stages::Body body = [&](engine::Transaction& transaction) -> Async<> {
    // The first key stands for them all, since packages are only valid together.
    engine::Names keys = {std::string(kPackagePrefix)};
    for (const std::string& name : removed) keys.push_back(keys[0] + name);
    for (const auto& [name, package] : added) keys.push_back(keys[0] + name);
    co_await transaction.lock_resources(keys, engine::Mode::exclusive);
    alone = co_await stages_.exclude_others();
    store_.offer(added);
    co_await store_packages(transaction, added, removed);
  };
  co_await stages_.in_task(course, "package load", body);
  co_return list_packages(*store_.state().catalog);
}

}  // namespace interlock::service
