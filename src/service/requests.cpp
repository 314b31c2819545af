#include "service/requests.hpp"

#include "base/error.hpp"
#include "service/callback.hpp"
#include "service/kickers.hpp"
#include "service/lookup.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;

// What a document replaces is each list entry and leaf that it names outside any other entry, and in a
// device's tree each top-level node. So a file with one instance leaves the other instances alone.
void add_replacements(const Node& parent, tree::Route& route, Edit& edit) {
  parent.children.each([&](const Node& child) {
    route.push_back(child.stem());
    if (is_passage(child) && !parent.shape->mount) {
      add_replacements(child, route, edit);
    } else if (!child.shape->has_value() && !leads_only_to_state(child)) {
      edit.removals.push_back({route, true});
    }
    route.pop_back();
  });
}

// "file:line" of the node, or else of the nearest around it in the same list entry. Only "file" if it has
// neither.
std::string place_in(const State& state, const std::string& text, const std::string& source,
                     const tree::Route& route) {
  std::size_t depth = route.size();
  while (depth > 1 && route[depth - 1].shape->kind != tree::Shape::Kind::list) --depth;
  std::string place = source;
  read_edit(state, text, source, [&](const tree::Route& seen, std::size_t line) {
    if (seen.size() < depth || seen.size() > route.size() || !in_line(seen, route)) return;
    depth = seen.size() + 1;
    place = fmt::format("{}:{}", source, line);
  });
  return place;
}

void load_document(Work& work, const Json& fields, bool replaces) {
  const Json& data = fields.at("data");
  const std::string source = fields.value("source", "the data");
  Edit edit = data.is_string() ? read_edit(work.state, data.get_ref<const std::string&>(), source)
                               : read_edit(work.state, to_text(data), source);
  work.locate = [&data, source, state = work.state](const tree::Route& route) {
    return data.is_string() ? place_in(state, data.get_ref<const std::string&>(), source, route) : source;
  };
  tree::Route route;
  if (replaces) add_replacements(edit.writes, route, edit);
  work.edit(std::move(edit));
}

void set_value(Work& work, const std::string& path, const std::string& value) {
  auto [route, tail] = parse_address(work.state.layers.data, path);
  const tree::Shape* shape = tail != nullptr || route.empty() ? tail : route.back().shape;
  if (shape == nullptr || !shape->has_value() || shape->is_key())
    reject("{} is not a leaf that can be set", path);
  (tail != nullptr ? route.emplace_back() : route.back()) = tree::make_leaf(*shape, value);
  Edit edit(work.state.catalog->root());
  open(edit.writes, route);
  work.edit(std::move(edit));
}

void delete_at(Work& work, const std::string& path) {
  Edit edit = deletion_of(work.state.layers.data, path);
  work.conceal(edit);
  work.visit(edit);  // What seems not to be there may be on a device that has yet to be read.
  for (const Removal& removal : edit.removals) {
    if (find(work.state.layers.data, removal.route) == nullptr && !is_in_zombie(work.state, removal.route))
      fail(Error::Kind::not_found, "there is nothing at {}", path);
  }
  work.edit(std::move(edit));
}

// A path that ends in a list, or "/", stands for all the instances there.
void order_all(Work& work, const std::string& path, const Order& order) {
  const auto [route, tail] = parse_address(work.state.layers.data, path);
  if (tail == nullptr && !route.empty()) return work.order(path, order);
  const std::string prefix =
      (route.empty() ? "/" : to_path(route) + "/") + (tail != nullptr ? tail->member + "[" : "");
  work.state.instances.entries().each([&](const Shelf::Entry& entry) {
    if (entry.name.starts_with(prefix)) work.order(entry.name, order);
  });
}

void retry_failed(Work& work, const Json& fields) {
  if (fields.contains("id")) return work.retry(fields["id"]);
  const State before = work.state;
  before.queue.entries().each([&](const Shelf::Entry& entry) { work.retry(entry.name); });
  before.instances.entries().each([&](const Shelf::Entry& entry) {
    if (Instance::is_plain(*entry.text)) return;
    if (!Instance::from_text(*entry.text).error.empty()) return work.order(entry.name, {});
    work.watch(entry.name);  // A stage that was held and then rolled back has left no note.
  });
}

void notify(Work& work, const Json& fields) {
  const Notice notice = {fields.at("device"), fields.at("name"), fields.value("namespace", ""),
                         fields.value("subscription", "")};
  for (const QueuedAction& action :
       notification_kicks(work.state.layers.data, notice, fields.value("body", Json::object()))) {
    work.enqueue(action);
  }
}

}  // namespace

bool is_edit(std::string_view operation) {
  return operation == "merge" || operation == "replace" || operation == "set" || operation == "delete";
}

std::function<void(Work&)> read_request(const std::string& operation, const Json& fields) {
  const std::string path = fields.value("path", "");
  if (operation == "merge" || operation == "replace")
    return [&fields, operation](Work& work) { load_document(work, fields, operation == "replace"); };
  if (operation == "retry") return [&fields](Work& work) { retry_failed(work, fields); };
  if (operation == "skip") return [&fields](Work& work) { work.skip(fields.at("id")); };
  if (operation == "notify") return [&fields](Work& work) { notify(work, fields); };
  if (path.empty()) reject("{} needs a `path`", operation);
  if (operation == "set") return [&fields, path](Work& work) { set_value(work, path, fields.at("value")); };
  if (operation == "delete") return [path](Work& work) { delete_at(work, path); };
  const Order order = {.deploy = operation == "re-deploy",
                       .undeploy = operation == "un-deploy",
                       .deep = fields.value("deep", false),
                       .reconcile = fields.value("reconcile", false),
                       .discard = fields.value("discard", false),
                       .resurrect = operation == "resurrect",
                       .force_back_track = operation == "force-back-track",
                       .component = fields.value("component", ""),
                       .state = fields.value("state", "")};
  if (!order.deploy && !order.undeploy && !order.resurrect && !order.force_back_track &&
      operation != "reactive-re-deploy") {
    reject("services have no operation {}", operation);
  }
  return [path, order](Work& work) { order_all(work, path, order); };
}

}  // namespace interlock::service
