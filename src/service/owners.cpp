#include "service/owners.hpp"

#include "base/error.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "service/instance.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;
using Owners = std::vector<std::pair<std::string, Edit>>;

// Rules most outputs out without parsing them.
bool may_mention(std::string_view output, const Route& route) {
  if (!output.starts_with(R"({"placements":[],"removals":[],)")) return !output.empty();
  return std::ranges::all_of(route, [&](const Node& step) {
    return step.shape->keys == 0 || step.form() != tree::Form::text ||
           output.find(quote(step.key_value(0))) != std::string_view::npos;
  });
}

void write_blame(JsonWriter& out, const Layers& layers, Route& route, const Owners& above);

// Those in the data and those that services hide. With `only`, the entries of that list.
void blame_children(JsonWriter& out, const Layers& layers, Route& route, const Owners& owners,
                    const tree::Shape* only = nullptr) {
  const Node* data = find(layers.data, route);
  Node both = data != nullptr ? *data : Node();
  if (const Node* base = find(layers.base, route))
    base->children.each([&](const Node& child) { both.open(child); });
  both.children.each([&](const Node& child) {
    if (child.shape == &tree::unknown_shape() || !child.shape->config ||
        (child.shape->fixed && child.shape->has_value()) || (only != nullptr && child.shape != only))
      return;
    route.push_back(child.stem());
    write_blame(out, layers, route, owners);
    route.pop_back();
  });
}

void write_blame(JsonWriter& out, const Layers& layers, Route& route, const Owners& above) {
  const Node* data = find(layers.data, route);
  const Node* base = find(layers.base, route);
  const Node* either = data != nullptr ? data : base;
  Owners owners;
  std::vector<std::string> writers;
  std::vector<std::string> removers;
  for (const auto& [name, output] : above) {
    const bool writes = find(output.writes, route) != nullptr;
    const auto around = [&](const Removal& removal) { return in_line(removal.route, route); };
    const auto over = [&](const Removal& removal) {
      return around(removal) && removal.route.size() <= route.size();
    };
    if (writes) writers.push_back(name);
    if (!writes && std::ranges::any_of(output.removals, over)) removers.push_back(name);
    if (writes || std::ranges::any_of(output.removals, around)) owners.emplace_back(name, output);
  }
  if (either == nullptr || !is_passage(*either) || either->shape->has_value()) {
    out.open('{').key("path").string(to_path(route));
    if (data != nullptr && data->shape->has_value()) out.key("value").raw(to_json(*data));
    if (base != nullptr && base->shape->has_value() && !owners.empty())
      out.key("original").raw(to_json(*base));
    out.key("owners")
        .strings(writers)
        .key("removed_by")
        .strings(removers)
        .key("unowned")
        .boolean(base != nullptr)
        .close('}');
  }
  blame_children(out, layers, route, owners);
}

}  // namespace

void each_owner(const State& state, const Route& route,
                const std::function<void(const std::string&, const Edit&)>& visit) {
  state.instances.entries().each([&](const Shelf::Entry& entry) {
    const std::string_view text = Instance::output_in(*entry.text);
    if (!may_mention(text, route)) return;
    const Edit output = Edit::from_text(text, state.layers.data);
    const auto around = [&](const Removal& removal) { return in_line(removal.route, route); };
    if (find(output.writes, route) != nullptr || std::ranges::any_of(output.removals, around))
      visit(entry.name, output);
  });
}

void refuse_clash(const State& state, const Clash& clash, const std::string& who) {
  std::vector<std::string> owners;
  each_owner(state, clash.route, [&](const std::string& name, const Edit&) {
    if (name != who) owners.push_back(name);
  });
  const Node* claimed = find(state.layers.written, clash.route);
  std::string claim = claimed != nullptr ? "writes it" : "removes it";
  if (claimed != nullptr && claimed->shape->kind == tree::Shape::Kind::leaf &&
      !claimed->shape->definition->secret) {
    claim = fmt::format("sets it to \"{}\"", claimed->value);
  }
  fail(Error::Kind::refused, "conflict at {}: {} would {}, but the service {} {}", to_path(clash.route), who,
       clash.wish, list_some(owners), claim);
}

std::string blame(const State& state, const std::string& path) {
  auto [route, tail] = parse_address(state.layers.data, path);
  Owners owners;
  each_owner(state, route,
             [&](const std::string& name, const Edit& output) { owners.emplace_back(name, output); });
  if (owners.empty() && find(state.layers.data, route) == nullptr)
    fail(Error::Kind::not_found, "there is nothing at {}", path);
  JsonWriter out;
  out.open('{').key("nodes").open('[');
  if (tail != nullptr && tail->repeats) {
    blame_children(out, state.layers, route, owners, tail);
  } else {
    write_blame(out, state.layers, route, owners);
  }
  return out.close(']').close('}').take();
}

}  // namespace interlock::service
