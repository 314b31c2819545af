#include "p4/run/switch.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace interlock::p4 {
namespace {

std::size_t field_index(const Type& type, std::string_view name) {
  const auto found = std::ranges::find(type.fields, name, &Type::Field::name);
  if (found == type.fields.end()) reject("the interpreter needs a field {} in {}", name, text_of(type));
  return found - type.fields.begin();
}

}  // namespace

std::unique_ptr<Switch> Switch::make(const Design& design, Observer& observer, std::int64_t parser_steps) {
  switch (design.architecture()) {
    case Architecture::v1model:
      return make_v1model(design, observer, parser_steps);
    case Architecture::psa:
      return make_psa(design, observer, parser_steps);
    case Architecture::pna:
      return make_pna(design, observer, parser_steps);
    default:
      reject("{}: the interpreter runs v1model, PSA and PNA, not {}", design.program().file,
             design.architecture_name());
  }
}

Switch::Switch(const Design& design, Observer& observer, std::int64_t parser_steps)
    : design_(design), observer_(observer), machine_(design, observer, parser_steps) {
  define_state();
  define_hashes();
}

Integer& Switch::Metadata::operator[](std::string_view name) {
  return value.parts[field_index(*type, name)].number;
}

void Switch::Metadata::set_member(std::string_view name, std::string_view member) {
  const std::vector<Decl*>& members = type->part(field_index(*type, name)).decl->members;
  (*this)[name] = std::ranges::find(members, member, &Decl::name) - members.begin();
}

std::vector<Packet> Switch::process(const Packet& packet) {
  sent_.clear();
  machine_.start_packet();
  observer_.did({Operation::packet});
  receive(packet);
  return std::move(sent_);
}

std::string Switch::deparse(std::size_t stage, const std::vector<Value*>& arguments) {
  machine_.output = {};
  run(stage, arguments);
  return machine_.output.bytes() + std::string(machine_.input.rest());
}

void Switch::replicate(const Fork& fork, const std::optional<Integer>& id,
                       const std::function<void(const Replica&)>& send) {
  const auto& lists = fork == kReplicas ? groups : sessions;
  const auto found = id ? lists.find(id->clamped()) : lists.end();
  observer_.took(fork, found == lists.end() ? 0 : found->second.size());
  if (found == lists.end()) return;
  const BitReader input = machine_.input;
  for (const Replica& replica : found->second) {
    observer_.did({Operation::replica});
    send(replica);
    machine_.input = input;
  }
}

void Switch::ignore(std::initializer_list<const char*> names) {
  for (const char* name : names) machine_.define(name, [](ExternCall&) {});
}

Json Switch::counters() {
  Json all = Json::object();
  for (const Instance& instance : design_.instances()) {
    const auto add = [&](const std::string& index, const Count& count) {
      if (count.packets > 0) all[instance.name][index] = {{"packets", count.packets}, {"bytes", count.bytes}};
    };
    for (const auto& [index, count] : memory(instance).counts) add(index.text(), count);
    for (std::size_t place = 0; const Entry& entry : memory(instance).entries.all())
      add(std::to_string(place++), entry.hits);
  }
  return all;
}

}  // namespace interlock::p4
