#include "service/template/render.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "service/package/catalog.hpp"
#include "tree/compiled.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Cursor;
using tree::Node;
using tree::Shape;
using Op = Instruction::Kind;

constexpr std::size_t kMaxTurns = 1'000'000;

// One value of a text, and the node that gave it, if one did.
struct Yield {
  std::string text;
  Cursor node;
};

// Where instructions write, and what they inherit.
struct Site {
  Node* written;
  Cursor present;  // The same place in the data, if it is there.
  tree::Context context;
  Tag tag = Tag::merge;
  Tag passed_on = Tag::merge;  // What the children's children get, unless the children say otherwise.
  const DeviceType* device = nullptr;
};

class Renderer {
 public:
  Renderer(const Template& body, const Rendering& rendering, Edit& edit)
      : template_(body), rendering_(rendering), edit_(edit), variables_(rendering.variables) {}

  void run() {
    const Cursor& service = rendering_.service;
    Site top = {&edit_.writes, service.top(), {service, service, service, &variables_, rendering_.allocate}};
    try {
      run_block(template_.top.body, top);
    } catch (const Error& error) {
      const std::string at = route_.empty() ? "" : fmt::format(" (in {})", tree::to_path(route_));
      if (std::string_view(error.what()).starts_with(template_.source))
        fail(error.kind(), "{}{}", error.what(), at);
      fail(error.kind(), "{}:{}: {}{}", template_.source, line_, error.what(), at);
    }
  }

 private:
  void run_block(std::span<const Instruction> body, Site site) {
    const std::size_t outer = variables_.size();
    for (const Instruction& instruction : body) run(instruction, site);
    variables_.resize(outer);
  }

  tree::Value value_of(const Instruction& instruction, const Site& site) {
    return evaluate(instruction.text.expressions[0], site.context);
  }

  void run(const Instruction& instruction, Site& site) {
    line_ = instruction.line;
    switch (instruction.kind) {
      case Op::element: {
        const std::size_t placed = edit_.placements.size();
        element(instruction, site);
        return keep_together(placed);
      }
      case Op::choice:
        return run_block(chosen(instruction, site), site);
      case Op::otherwise:
        return run_block(instruction.body, site);
      case Op::foreach:
        for (const Cursor& node : select(instruction.text.expressions[0], site.context)) {
          Site turn = site;
          turn.context.node = turn.context.current = node;
          run_block(instruction.body, turn);
        }
        return;
      case Op::loop:
        while (to_boolean(value_of(instruction, site))) {
          if (++turns_ > kMaxTurns) reject("<?for?> has run {} times", kMaxTurns);
          run_block(instruction.body, site);
        }
        return;
      case Op::copy_tree:
        for (const Cursor& source : select(instruction.text.expressions[0], site.context))
          copy(source, *site.written);
        return;
      default:
        return adjust(instruction, site);
    }
  }

  // The instructions that write nothing.
  void adjust(const Instruction& instruction, Site& site) {
    tree::Context& context = site.context;
    if (instruction.kind == Op::set) {
      const std::vector<Yield> values = yields(instruction.text, site);
      auto known = std::ranges::find(variables_, instruction.name, &tree::Variables::value_type::first);
      if (known == variables_.end()) known = variables_.emplace(known, instruction.name, false);
      known->second = values.empty() ? std::string() : values[0].text;
    } else if (instruction.kind == Op::save_context) {
      saved_.insert_or_assign(instruction.name, context);
    } else if (instruction.kind == Op::switch_context) {
      if (!saved_.contains(instruction.name)) reject("no context was saved as {}", instruction.name);
      context = saved_.at(instruction.name);
    } else {
      if (instruction.kind == Op::set_root) context.root = context.root.top();
      const tree::Nodes nodes = select(instruction.text.expressions[0], context);
      if (nodes.size() != 1)
        reject("{} must select one node, not {}", instruction.text.expressions[0].text, nodes.size());
      if (instruction.kind == Op::set_root) context.root = nodes[0];
      if (instruction.kind == Op::set_context) context.node = context.current = nodes[0];
    }
  }

  std::span<const Instruction> chosen(const Instruction& choice, const Site& site) {
    const std::string id = site.device == nullptr                 ? ""
                           : site.device->package->ned_id.empty() ? site.device->package->name
                                                                  : site.device->package->ned_id;
    const auto holds = [&](const Instruction& branch) {
      if (branch.kind == Op::ned_id_match)
        return tree::matches_pattern(id, branch.name) || tree::matches_pattern(id + ":" + id, branch.name);
      if (branch.kind != Op::ned_id)
        return branch.kind == Op::otherwise || to_boolean(value_of(branch, site));
      std::istringstream ids(branch.name);
      return std::any_of(std::istream_iterator<std::string>(ids), {},
                         [&](const std::string& listed) { return local_name(listed) == id; });
    };
    const auto found = std::ranges::find_if(choice.body, holds);
    return found == choice.body.end() ? std::span<const Instruction>() : found->body;
  }

  // None if an expression selects nothing or is an empty variable, and several if one selects several.
  static std::vector<Yield> yields(const Text& text, const Site& site) {
    std::vector<Yield> found = {{text.literals[0]}};
    for (std::size_t i = 0; i < text.expressions.size(); ++i) {
      const tree::Value value = evaluate(text.expressions[i], site.context);
      const auto* nodes = std::get_if<tree::Nodes>(&value);
      if (nodes != nullptr
              ? nodes->empty()
              : text.is_one_expression() && text.expressions[i].term.kind == xpath::Term::Kind::variable &&
                    to_string(value).empty())
        return {};
      const bool each =
          nodes != nullptr && found.size() == 1 && (nodes->size() > 1 || text.is_one_expression());
      if (each) found.resize(nodes->size(), Yield(found[0]));
      for (std::size_t k = 0; k < found.size(); ++k) {
        const std::string part = each ? (*nodes)[k].text() : to_string(value);
        if (!text.is_one_expression() && yang::is_reference(part))
          reject("a secret cannot be joined to other text");
        found[k].text.append(part).append(text.literals[i + 1]);
        if (each) found[k].node = (*nodes)[k];
      }
    }
    return found;
  }

  static Node leaf(const Shape& shape, const Instruction& element, const std::string& text) {
    std::vector<yang::Prefix> prefixes;
    if (!shape.definition->prefixed) return tree::make_leaf(shape, text);
    for (const auto& [prefix, xmlns] : *element.namespaces)
      prefixes.push_back({prefix.empty() ? nullptr : prefix.c_str(), xmlns.c_str()});
    return tree::make_leaf(shape, text, prefixes);
  }

  // One template serves several kinds of device, each of which takes the parts in its own namespaces.
  void pass_over(const Instruction& element, const Site& site) {
    if (template_.plain || site.device == nullptr || !names_namespace(element) ||
        site.device->namespaces.contains(element.xmlns)) {
      tree::reject_unknown(*site.written->shape, element.name);
    }
    if (!rendering_.catalog.has_namespace(element.xmlns)) stray_ = &element;
  }

  // A part in a namespace that no package has is taken for another vendor's, unless this one has no part.
  void check_served(const Node& written, const DeviceType* device) {
    const Instruction* const stray = std::exchange(stray_, nullptr);
    const auto is_its_own = [&](const auto& used) { return device->namespaces.contains(used.first); };
    if (stray == nullptr || !written.children.empty() ||
        std::ranges::any_of(template_.namespaces, is_its_own))
      return;
    line_ = stray->line;
    reject("no package that is loaded has the namespace {}, and the template has nothing for the model {}",
           stray->xmlns, device->package->name);
  }

  void element(const Instruction& element, const Site& site) {
    const Shape& parent = *site.written->shape;
    const Shape* shape = shape_of(element, parent);
    if (shape == nullptr) return pass_over(element, site);
    if (shape->is_key()) return;
    if (template_.dead_ends.contains(&element)) reject("{}", template_.dead_ends.at(&element));
    const bool removes = (element.tag == Tag::inherited ? site.tag : element.tag) == Tag::remove;
    if (shape->kind == Shape::Kind::list && shape->keys > 0) {
      std::vector<const Instruction*> rest;
      rest.reserve(element.body.size());
      for (const Instruction& child : element.body) rest.push_back(&child);
      const std::size_t outer = variables_.size();
      entry(element, {.shape = shape}, 0, std::move(rest), site);
      return variables_.resize(outer);
    }
    if (!shape->has_value()) {
      if (!yang::without_margins(element.text.literals[0]).empty())
        reject("{} takes no text", shape->definition->path());
      Node stem = tree::stem_within(site.present ? &site.present.node() : nullptr, *shape);
      if (shape->repeats)
        stem.value = std::to_string(static_cast<std::uint64_t>(stem.rank = tree::next_rank()));
      return write(element, stem, site, [&](const Site& inside) { run_block(element.body, inside); });
    }
    if (!element.body.empty()) reject("{} takes only text", shape->definition->path());
    if (removes && !shape->repeats) return write(element, {.shape = shape}, site, nullptr);
    if (removes && element.text.expressions.empty() && element.text.literals[0].empty())
      return remove_all(*shape, site);
    for (const Yield& value : yields(element.text, site)) {
      write(element, leaf(*shape, element, value.text), site, nullptr);
      if (!shape->repeats) break;
    }
  }

  // Runs or resolves what comes before the element of a key, and takes that element out of `rest`.
  const Instruction* take_key(const Shape& key, std::vector<const Instruction*>& rest, Site& site) {
    const auto names_key = [&](const Instruction* child) {
      return child->kind == Op::element && child->name == key.name;
    };
    for (std::size_t at = 0; at < rest.size();) {
      const Instruction* const next = rest[at];
      const bool hides_key = next->kind == Op::choice && std::ranges::none_of(rest, names_key);
      if (!names_key(next) && !hides_key && next->kind < Op::set) {
        ++at;
        continue;
      }
      auto place = rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(at));
      if (names_key(next)) return next;
      if (!hides_key) adjust(*next, site);
      for (const Instruction& inner : hides_key ? chosen(*next, site) : std::span<const Instruction>())
        place = rest.insert(place, &inner) + 1;
    }
    return nullptr;
  }

  void entry(const Instruction& element, const Node& stem, std::size_t keys_known,
             std::vector<const Instruction*> rest, Site site) {
    const Shape& list = *stem.shape;
    if (keys_known == list.keys) {
      return write(element, stem, site, [&](Site inside) {
        const std::size_t outer = variables_.size();
        if (list.fixed) variables_.emplace_back("DEVICE", stem.value);
        for (const Instruction* child : rest) run(*child, inside);
        variables_.resize(outer);
      });
    }
    const Shape& key = *list.children[keys_known];
    const Instruction* given = take_key(key, rest, site);
    if (given == nullptr && keys_known == 0 && element.tag == Tag::remove) return remove_all(list, site);
    if (given == nullptr) reject("an entry of {} lacks its key {}", list.definition->path(), key.name);
    for (const Yield& value : yields(given->text, site)) {
      line_ = given->line;
      Node longer = stem;
      longer.add_key(leaf(key, *given, value.text));
      if (list.user_ordered) longer.rank = tree::next_rank();
      if (value.node && value.node.parent()) site.context.node = value.node.parent();
      entry(element, longer, keys_known + 1, rest, site);
    }
  }

  void remove_all(const Shape& list, const Site& site) {
    tree::Nodes entries;
    if (site.present) site.present.children(list, entries);
    for (const Cursor& entry : entries) remove(entry.node().stem(), site, false);
  }

  void remove(const Node& stem, const Site& site, bool replaces) {
    if (stem.shape->fixed && !stem.shape->mount)
      reject("a device is removed from the inventory, not from here");
    site.written->erase(stem);
    edit_.removals.push_back({route_, replaces});
    edit_.removals.back().route.push_back(stem);
  }

  static void pass_tags(const Instruction& element, Tag tag, const Site& outside, Site& inside) {
    if (element.inherit.value_or(tag == Tag::merge || tag == Tag::nocreate)) inside.tag = tag;
    if (element.tag == Tag::inherited) inside.tag = outside.passed_on;
    inside.passed_on = inside.tag;
    if (element.child_tag == Tag::inherited) return;
    inside.tag = element.child_tag;
    inside.passed_on = element.inherit.value_or(inside.tag == Tag::nocreate) ? inside.tag : Tag::merge;
  }

  bool is_owned(const Node& stem) const {
    return rendering_.owned != nullptr && find(find(*rendering_.owned, route_), stem) != nullptr;
  }

  void write(const Instruction& element, const Node& stem, const Site& site,
             const std::function<void(const Site&)>& fill) {
    const Shape& shape = *stem.shape;
    const Tag tag = element.tag == Tag::inherited ? site.tag : element.tag;
    const Cursor present = site.present && !shape.has_value() ? site.present.at({&stem, 1}) : Cursor();
    const auto exists = [&] {
      return find(site.written, stem) != nullptr || (site.present && site.present.stored(stem.key()));
    };
    if (shape.mount && rendering_.visited != nullptr) rendering_.visited->insert(route_.back().value);
    if (tag == Tag::nocreate && shape.kind != Shape::Kind::container && !exists()) return;
    if (shape.fixed && !shape.has_value() && !present)
      reject("there is no device named {} in the inventory", stem.value);
    if (tag == Tag::create && exists() && !is_owned(stem))
      reject("{} exists already", tree::to_path({&stem, 1}).substr(1));
    if (tag == Tag::remove || (tag == Tag::replace && !shape.has_value()))
      remove(stem, site, tag == Tag::replace);
    if (tag == Tag::remove) return;

    route_.push_back(stem);
    if (rendering_.sighted) rendering_.sighted(route_, element.line);
    Node& node = write_child(*site.written, stem);
    if (element.placing.contains("insert")) place(element, site);
    if (fill) {
      Site inside = {&node, tag == Tag::replace ? Cursor() : present, site.context};
      pass_tags(element, tag, site, inside);
      inside.device = shape.mount ? rendering_.catalog.device_type(shape) : site.device;
      fill(inside);
      if (shape.mount) check_served(node, inside.device);
      if (is_passage(node) && node.children.empty()) site.written->erase(stem);
    }
    route_.pop_back();
  }

  void place(const Instruction& element, const Site& site) {
    const auto attribute = [&](const std::string& name) {
      const auto values =
          element.placing.contains(name) ? yields(element.placing.at(name), site) : std::vector<Yield>();
      return values.empty() ? "" : values[0].text;
    };
    const Placement placement = {route_, attribute("insert"), attribute("value"), attribute("guard")};
    if (!route_.back().shape->user_ordered) reject("`insert` is for lists that are ordered by the user");
    if (placement.where != "first" && placement.where != "last" &&
        ((placement.where != "before" && placement.where != "after") || placement.anchor.empty())) {
      reject("`insert` is first or last, or else before or after with a `value`");
    }
    edit_.placements.push_back(placement);
  }

  // The entries that one element makes stay in their order, so only the first goes first or after the anchor.
  void keep_together(std::size_t first) {
    const Placement* last = nullptr;
    for (Placement& placement : std::span(edit_.placements).subspan(first)) {
      if (placement.route.size() != route_.size() + 1) continue;
      if (last != nullptr && (placement.where == "first" || placement.where == "after")) {
        placement.where = "next";
        placement.anchor = last->route.back().value;
        std::ranges::replace(placement.anchor, '\0', ' ');
      }
      last = &placement;
    }
  }

  // Copies the stored configuration under `source`, matching nodes by name.
  static void copy(const Cursor& source, Node& into) {
    tree::Nodes children;
    source.children(children);
    for (const Cursor& child : children) {
      if (child.implied() || child.shape().is_key() || !child.shape().config || child.is_text()) continue;
      const Shape& shape = (*into.shape)[child.shape().name];
      if (shape.is_key()) continue;
      Node stem = shape.has_value() ? tree::make_leaf(shape, child.text())
                                    : Node{.shape = &shape, .rank = child.node().rank};
      for (std::size_t i = 0; i < shape.keys; ++i)
        stem.add_key(tree::make_leaf(*shape.children[i], child.node().key_value(i)));
      copy(child, write_child(into, stem));
    }
  }

  const Template& template_;
  const Rendering& rendering_;
  Edit& edit_;
  tree::Variables variables_;
  std::map<std::string, tree::Context> saved_;
  tree::Route route_;
  const Instruction* stray_ = nullptr;  // Was passed over in this device, and is in no loaded namespace.
  long line_ = 0;
  std::size_t turns_ = 0;
};

}  // namespace

void render(const Template& body, const Rendering& rendering, Edit& edit) {
  Renderer(body, rendering, edit).run();
}

}  // namespace interlock::service
