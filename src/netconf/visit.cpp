#include "netconf/visit.hpp"

#include "base/error.hpp"
#include "netconf/discovery.hpp"
#include "yang/edit.hpp"
#include "yang/json.hpp"
#include "yang/reference.hpp"

namespace interlock::netconf {
namespace {

void make_repeatable(yang::Node& edit) {
  using enum yang::Node::Operation;
  if (edit.operation == create) edit.operation = merge;
  if (edit.operation == remove_existing) edit.operation = remove;
  std::ranges::for_each(edit.children, make_repeatable);
}

// Otherwise whoever may set attributes could have a template join them into a reference to any file.
void require_spelt_out(const yang::Node& leaf, const device::Library& library) {
  const auto spells = [&](const auto& file) { return yang::spells_out(file.second, leaf.value); };
  if (!yang::is_reference(leaf.value) || std::ranges::any_of(library.files(), spells)) return;
  reject("{}: a reference to a secret must stand whole in the template, or be an attribute's whole value",
         leaf.definition->path());
}

// netconfd ignores or refuses `insert`, but keeps the order of what replaces a list's parent.
void replace_where_placed(yang::Node& edit, const yang::Node& to) {
  const auto placed = [](const yang::Node& child) { return child.place != yang::Node::Place::any; };
  if (edit.definition->parent != nullptr && std::ranges::any_of(edit.children, placed)) {
    edit = to;
    edit.operation = yang::Node::Operation::replace;
    return;
  }
  for (yang::Node& child : edit.children) {
    if (child.operation != yang::Node::Operation::pass) continue;
    const auto run = std::ranges::equal_range(to.children, child, yang::precedes);
    replace_where_placed(child, *std::ranges::find(run, child.key(), &yang::Node::key));
  }
}

}  // namespace

Visit::Visit(remote::Request& request, std::shared_ptr<Session> session)
    : request_(request),
      session_(std::move(session)),
      schema_(discover_schema(*session_, request.job.access->workspace, request.deadline)),
      seals_(request.job.access->workspace, request.secrets) {}

yang::Node Visit::parse(const Json& tree, yang::Origin origin) {
  yang::Node parsed = yang::read_json(root(), tree, origin);
  seals_.learn(parsed);
  return parsed;
}

yang::Node Visit::parse_rendered(const std::string& xml) {
  yang::Node edit = yang::read_xml(root(), xml, "the rendered template");
  make_repeatable(edit);
  yang::change_values(edit, [&](const yang::Node& leaf) { require_spelt_out(leaf, *request_.job.library); });
  seals_.learn_rendered(edit);
  return edit;
}

yang::Node Visit::read() {
  const yang::XmlDocument reply =
      session_->call("<get-config><source><running/></source></get-config>", request_.deadline);
  if (!reply.root()["data"]) fail(Error::Kind::failed, "the device's reply to get-config has no data");
  return seals_.concealed(yang::read_device_xml(root(), reply.root()["data"], unknown_));
}

yang::Node Visit::edit_between(const yang::Node& from, const yang::Node& to) const {
  yang::Node edit = yang::difference(from, to);
  if (session_->is_netconfd()) replace_where_placed(edit, to);
  return edit;
}

void Visit::require_restorable(const yang::Node& edit) const {
  if (unknown_.empty()) return;
  for (const yang::Node& child : edit.children) require_restorable(child);
  if (!edit.removes() && edit.operation != yang::Node::Operation::replace) return;
  for (const auto& [parent, name] : unknown_) {
    for (const yang::Definition* above = parent; above != nullptr; above = above->parent) {
      if (above != edit.definition) continue;
      fail(Error::Kind::refused, "removing {} could not be undone. {}", above->path(), omissions());
    }
  }
}

std::string Visit::omissions() const {
  std::string text;
  for (const auto& [parent, name] : unknown_) {
    text += fmt::format("No module defines {} under {}, so it is left alone.\n", name, parent->path());
  }
  return text.empty() ? text : text + schema_->describe_faults();
}

}  // namespace interlock::netconf
