#include "service/queries.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "service/changes.hpp"
#include "service/lookup.hpp"
#include "service/nano/planner.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;

bool is_shown(const Node& node, bool with_state) {
  if (with_state) return true;
  const bool idle = is_passage(node) && leads_only_to_state(node);
  return node.shape->config && !idle && !(node.shape->fixed && node.shape->has_value());
}

// A classic service's own plan, from the data.
void write_own_plan(JsonWriter& out, const Node& plan) {
  for (const Node* component : plan.entries((*plan.shape)["component"])) {
    out.open('{')
        .key("name")
        .string(component->text("name"))
        .key("type")
        .string(local_name(component->text("type")));
    out.key("back_track").boolean(false).key("states").open('[');
    for (const Node* state : component->entries((*component->shape)["state"])) {
      out.open('{')
          .key("name")
          .string(local_name(state->value))
          .key("status")
          .string(state->text("status"))
          .close('}');
    }
    out.close(']').close('}');
  }
}

void write_component(JsonWriter& out, const Instance& instance, const Component& component) {
  out.open('{').key("name").string(component.name).key("type").string(local_name(component.type));
  out.key("back_track").boolean(component.back_track);
  if (!component.goal.empty()) out.key("goal").string(local_name(component.goal));
  out.key("states").open('[');
  for (const PlanState& state : component.states) {
    out.open('{')
        .key("name")
        .string(local_name(state.name))
        .key("status")
        .string(instance.status(component, state));
    if (state.reached) out.key("when").string(state.when);
    if (!state.action_status.empty()) out.key("post_action_status").string(state.action_status);
    out.close('}');
  }
  out.close(']').close('}');
}

JsonWriter summary_of(const std::string& path, const Instance& instance) {
  JsonWriter out;
  out.open('{')
      .key("path")
      .string(path)
      .key("status")
      .string(kStatusNames.at(static_cast<std::size_t>(instance.status())))
      .key("zombie")
      .boolean(!instance.zombie.empty());
  if (!instance.error.empty()) out.key("error").string(instance.error);
  return out;
}

void write_actions(JsonWriter& out, const State& state, const std::string& service) {
  out.key("actions").open('[');
  state.queue.entries().each([&](const Shelf::Entry& entry) {
    const QueuedAction action = QueuedAction::from_text(*entry.text);
    if (!service.empty() && action.service != service) return;
    out.open('{')
        .key("id")
        .string(entry.name)
        .key("action")
        .string(action.action)
        .key("node")
        .string(action.node);
    if (!action.service.empty()) out.key("service").string(action.service);
    if (!action.kicker.empty()) out.key("kicker").string(action.kicker);
    out.key("status")
        .string(action.error.empty() ? "queued" : "failed")
        .key("attempts")
        .number(action.attempts);
    out.key("error").string(action.error).close('}');
  });
  out.close(']');
}

}  // namespace

std::string show_data(const State& state, const std::string& path, bool with_state) {
  const auto [route, tail] = parse_address(state.layers.data, path);
  const tree::Shape& shape = tail != nullptr ? *tail
                             : route.empty() ? state.catalog->root()
                                             : *route.back().shape;
  const tree::Wanted wanted = [&](const Node& node) { return is_shown(node, with_state || !shape.config); };
  if (route.empty() && tail == nullptr) return to_json(state.layers.data, wanted);
  const tree::Cursor parent =
      tree::Cursor(state.layers.data).at(std::span(route).first(route.size() - (tail != nullptr ? 0 : 1)));
  tree::Nodes nodes;
  if (parent && (tail != nullptr || !shape.repeats)) parent.children(shape, nodes);
  if (parent && tail == nullptr && shape.repeats && parent.stored(route.back().key()))
    nodes = {parent.stored(route.back().key())};
  if (nodes.empty() && parent && tail != nullptr) return "{}";
  if (nodes.empty()) fail(Error::Kind::not_found, "there is nothing at {}", path);
  if (shape.mount) return to_json(nodes[0].node(), wanted);
  JsonWriter out;
  out.open('{').key(fmt::format("{}:{}", shape.definition->module, shape.name));
  if (shape.repeats) out.open('[');
  for (const tree::Cursor& node : nodes)
    out.raw(node.implied() && shape.has_value() ? to_text(with_defaults(node))
                                                : to_json(node.node(), wanted));
  if (shape.repeats) out.close(']');
  return out.close('}').take();
}

std::string show_plan(const State& state, const std::string& path) {
  const Route route = instance_route(state, path);
  const Instance instance = Instance::from_text(state.instances.get(to_path(route)));
  JsonWriter out = summary_of(to_path(route), instance);
  out.key("components").open('[');
  for (const bool removed : {false, true}) {
    for (const Component& component : instance.components) {
      if ((component.back_track && component.goal.empty()) == removed)
        write_component(out, instance, component);
    }
  }
  const Node* node = find(state.layers.data, route);
  const tree::Shape* plan = route.back().shape->find("plan");
  if (instance.components.empty() && node != nullptr && plan != nullptr &&
      plan->find("component") != nullptr && node->child("plan") != nullptr) {
    write_own_plan(out, *node->child("plan"));
  }
  return out.close(']').close('}').take();
}

std::string explain_plan(const State& state, const std::string& path) {
  const Route route = instance_route(state, path);
  const Instance instance = Instance::from_text(state.instances.get(to_path(route)));
  const Behaviour* behaviour = state.catalog->behaviour(route.back().shape->servicepoint);
  tree::Reads reads;
  const tree::Cursor service = tree::Cursor(data_with(state, route, instance), &reads).at(route);
  JsonWriter out = summary_of(to_path(route), instance);
  write_actions(out, state, to_path(route));
  return out.key("waits")
      .raw(behaviour == nullptr ? "[]" : to_text(Planner(*behaviour, instance, service).explain()))
      .close('}')
      .take();
}

std::string show_modifications(const State& state, const std::string& path, bool reverse) {
  const Instance instance = Instance::from_text(state.instances.get(to_path(instance_route(state, path))));
  Layers alone(state.catalog->root());
  const Node& before = alone.data = alone.base = state.layers.base;
  Node without = before;
  Edit output = Edit::from_text(instance.output, state.layers.data);
  output.placements.clear();  // Their anchors may be other services'.
  alone.claim(output, without);
  JsonWriter out;
  (reverse ? Changes(alone.data, without) : Changes(without, alone.data)).write(out.open('{'));
  return out.close('}').take();
}

std::string try_xpath(const State& state, const std::string& text, const std::string& context,
                      const Json& variables) {
  tree::Reads reads;
  const Route route = parse_route(state.layers.data, context);
  const Node data = data_with(state, route, Instance::from_text(state.instances.get(to_path(route))));
  const tree::Cursor node = tree::Cursor(data, &reads).at(route);
  if (!node) fail(Error::Kind::not_found, "there is nothing at {}", context);
  tree::Variables known;
  for (tree::Cursor above = node; above && known.empty(); above = above.parent()) {
    if (!above.shape().servicepoint.empty()) known.emplace_back("SERVICE", tree::Nodes{above});
  }
  for (const auto& [name, value] : variables.items()) known.emplace_back(name, value.get<std::string>());
  reads.values.emplace();
  const tree::Value value =
      tree::evaluate(xpath::Expression(text, "the expression"), {node, node, node.top(), &known});
  Json answer = {{"type", std::array{"nodes", "string", "number", "boolean"}[value.index()]},
                 {"read", *reads.values}};
  if (const auto* nodes = std::get_if<tree::Nodes>(&value)) {
    answer["nodes"] = Json::array();
    for (const tree::Cursor& found : *nodes) {
      answer["nodes"].push_back({{"path", found.path()}});
      if (found.shape().has_value()) answer["nodes"].back()["value"] = found.text();
    }
  } else {
    answer["value"] = to_string(value);
  }
  return to_text(answer);
}

std::string list_instances(const State& state, const InstancePage& page) {
  if (!page.status.empty() && std::ranges::count(kStatusNames, page.status) == 0)
    reject("a service's status is one of {}", fmt::join(kStatusNames, ", "));
  std::array<std::vector<const Shelf::Entry*>, kStatusNames.size()> groups;
  state.instances.entries().each([&](const Shelf::Entry& entry) {
    if (entry.name.find(page.match) != std::string::npos)
      groups.at(static_cast<std::size_t>(Instance::status_in(*entry.text))).push_back(&entry);
  });
  JsonWriter out;
  out.open('{').key("services").open('[');
  std::size_t total = 0;
  for (std::size_t status = 0; status < groups.size(); ++status) {
    if (!page.status.empty() && page.status != kStatusNames.at(status)) continue;
    for (const Shelf::Entry* entry : groups.at(status)) {
      if (total >= page.offset && total - page.offset < page.limit)
        out.raw(summary_of(entry->name, Instance::from_text(*entry->text)).close('}').take());
      ++total;
    }
  }
  out.close(']').key("total").number(static_cast<std::int64_t>(total)).key("counts").open('{');
  for (std::size_t status = 0; status < groups.size(); ++status)
    out.key(kStatusNames.at(status)).number(std::ssize(groups.at(status)));
  return out.close('}').close('}').take();
}

std::string list_queue(const State& state) {
  JsonWriter out;
  write_actions(out.open('{'), state, "");
  return out.close('}').take();
}

std::string list_packages(const Catalog& catalog) {
  JsonWriter out;
  out.open('{').key("packages").open('[');
  for (const auto& [name, package] : catalog.packages()) {
    out.open('{')
        .key("name")
        .string(name)
        .key("version")
        .string(package->version)
        .key("folder")
        .string(package->folder);
    out.key("device_model")
        .boolean(package->device_schema != nullptr && !package->is_service)
        .key("modules")
        .open('[');
    for (const Module& module : package->modules) out.string(module.name());
    out.close(']').key("notes").strings(catalog.notes_on(*package)).close('}');
  }
  return out.close(']').close('}').take();
}

}  // namespace interlock::service
