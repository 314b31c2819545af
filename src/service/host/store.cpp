#include "service/host/store.hpp"

#include "base/error.hpp"
#include "service/owners.hpp"
#include "tree/evaluate.hpp"
#include "tree/json.hpp"

namespace interlock::service {

using network::Subject;

namespace {

// Whether the leaf, or a key of the entry, is a leafref to nothing.
bool dangles(const tree::Cursor& node) {
  tree::Nodes leaves = {node};
  for (const auto& key : std::span(node.shape().children).first(node.shape().keys))
    node.children(*key, leaves);
  return std::ranges::any_of(leaves, [](const tree::Cursor& leaf) {
    const tree::Rules* rules = leaf.shape().rules.get();
    return rules != nullptr && rules->requires_target && tree::select(rules->target.front(), {leaf}).empty();
  });
}

void check_references_kept(const tree::Node& written, const tree::Cursor& was, const tree::Cursor& is) {
  written.children.each([&](const tree::Node& child) {
    const tree::Cursor before = child.shape->constrained ? was.stored(child.key()) : tree::Cursor();
    const tree::Cursor after = before ? is.stored(child.key()) : before;
    if (!after) return;
    if (dangles(after) && !dangles(before)) throw Clash(after.route(), "delete what it refers to");
    check_references_kept(child, before, after);
  });
}

}  // namespace

// A long chain must not be freed by recursion.
Store::Commit::~Commit() {
  while (next && next.use_count() == 1) next = std::move(next->next);
}

bool Store::in_use() const {
  return std::ranges::any_of(
      std::array{kPackagePrefix, kQueuePrefix, std::string_view("/")}, [&](std::string_view prefix) {
        const auto first = inventory_.resources().lower_bound(prefix);
        return first != inventory_.resources().end() && first->first.starts_with(prefix);
      });
}

State Store::load_with(std::shared_ptr<const Catalog> catalog, bool check) const {
  std::vector<std::pair<std::string, const network::Record*>> devices;
  for (std::string& name : network::Draft(inventory_).devices(region::Region::from_pattern(".*"))) {
    const network::Record* record = inventory_.find(Subject::device, name);
    devices.emplace_back(std::move(name), record);
  }
  return load_state(std::move(catalog), inventory_.resources(), devices, check);
}

const State& Store::state() {
  if (!state_) {
    spare_ = stored_packages(inventory_.resources(), spare_);
    state_ = load_with(std::make_shared<const Catalog>(spare_), false);
  }
  return *state_;
}

Store::Commit& Store::add_commit() {
  last_->next = std::make_shared<Commit>();
  last_ = last_->next;
  return *last_;
}

bool Store::is_stale(const Outcome& outcome, const Moment& since) {
  for (const Commit* commit = since->next.get(); commit != nullptr; commit = commit->next.get()) {
    const auto is_written = [&](const std::string& key) {
      return outcome.writes.resources.contains(key) || outcome.writes.devices.contains(key);
    };
    if (commit->everything || tree::overlap(commit->marks, outcome.read) ||
        std::ranges::any_of(commit->keys, is_written))
      return true;
  }
  return false;
}

void Store::take(const Outcome& outcome) {
  if (!state_ || state_->catalog != outcome.from.catalog) return reset();
  state_->carry(outcome.from, outcome.to);
  Commit& commit = add_commit();
  commit.marks = outcome.changed;
  for (const auto& [key, notes] : outcome.writes.resources) commit.keys.insert(key);
  std::vector<std::string> altered;  // By their drivers, which follow what a device does of its own accord.
  for (const auto& [name, notes] : outcome.writes.devices) {
    commit.keys.insert(name);
    const network::Record& record = *inventory_.find(Subject::device, name);
    const auto config = notes.find("config");
    stamps_[name] = config && config != record.notes.find("config") ? 0 : device_stamp(record);
    if (stamps_[name] == 0) altered.push_back(name);
  }
  follow_devices(altered);
}

void Store::follow_devices(const std::vector<std::string>& names) {
  if (!state_ || names.empty()) return;
  const tree::Node before = state_->layers.data;
  Commit& commit = add_commit();
  commit.external = true;
  for (const std::string& name : names) {
    const network::Record* record = inventory_.find(Subject::device, name);
    const std::size_t stamp = record == nullptr ? 0 : device_stamp(*record);
    if (std::exchange(stamps_[name], stamp) == stamp && record != nullptr) continue;
    load_device(*state_, name, record);
    commit.keys.insert(name);
  }
  commit.marks = changed_marks(before, state_->layers.data);
}

void Store::follow_action(const std::string& key) {
  const network::Record* record = inventory_.find(Subject::resource, key);
  state_->queue.set(key.substr(kQueuePrefix.size()),
                    record == nullptr ? "" : std::string(*record->notes.find("action")));
  add_commit().keys.insert(key);
}

void Store::offer(const Catalog::Packages& packages) {
  for (const auto& [name, package] : packages) spare_[name] = package;
}

void Store::reset() {
  state_.reset();
  stamps_.clear();
  add_commit().everything = true;
}

void Store::watch(const std::string& path, std::vector<tree::Mark> marks) {
  const auto place = watches_.try_emplace(path).first;
  for (const tree::Mark mark : place->second) watchers_.erase({mark, &place->first});
  for (const tree::Mark mark : marks) watchers_.emplace(mark, &place->first);
  place->second = std::move(marks);
  if (place->second.empty()) watches_.erase(place);
}

void Store::add_watchers(std::span<const tree::Mark> marks, std::set<std::string>& woken) const {
  for (const tree::Mark mark : marks) {
    for (auto at = watchers_.lower_bound({mark, nullptr}); at != watchers_.end() && at->first == mark; ++at)
      woken.insert(*at->second);
  }
}

void Store::guard(const network::Draft& view, const network::Change& change) {
  const bool removes = change.kind == network::Change::Kind::remove;
  if (change.subject != Subject::device || !in_use() ||
      (!removes && !change.after.notes.find("config") && !change.after.attributes.find("device_type"))) {
    return;
  }
  const Layers& layers = state().layers;
  const tree::Route route = device_route(layers.data, change.key);
  if (find(layers.written, route) == nullptr && find(layers.cleared, route) == nullptr &&
      find(layers.deleted, route) == nullptr)
    return;
  try {
    if (removes) throw Clash(route, "remove the device");
    const network::Record& record = *view.device(change.key);
    const DeviceType* type =
        state_->catalog->device_type(record.attributes.get_text("device_type").value_or(""));
    if (type == nullptr || type->mount.get() != route.back().shape)
      throw Clash(route, "change the device's model");
    tree::Node changed = route.back();
    read_json(changed, nullptr, record.notes.find("config").value_or("{}"), tree::Trust::device, change.key);
    layers.check_kept(route, changed);
    tree::Node after = layers.data;
    open(after, route) = changed;
    if (const tree::Node* written = find(layers.written, route))
      check_references_kept(*written, tree::Cursor(layers.data).at(route), tree::Cursor(after).at(route));
  } catch (const Clash& clash) {
    refuse_clash(*state_, clash, "the task");
  }
}

}  // namespace interlock::service
