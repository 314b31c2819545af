// Loading and unloading packages.

#include "base/error.hpp"
#include "service/host/host.hpp"
#include "service/queries.hpp"

namespace interlock::service {
namespace {

constexpr Duration kImportTimeout = std::chrono::minutes(1);

// Devices are left out: what they hold is their own affair until a change touches it.
void check_stored_data(const State& state) {
  tree::Node devices_alone = {.shape = state.layers.data.shape};
  if (const tree::Node* devices = state.layers.data.child("tailf-ncs:devices")) devices_alone.put(*devices);
  state.catalog->validator().check(devices_alone, tree::Cursor(state.layers.data));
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
  check_stored_data(store_.load_with(std::move(all), true));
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
