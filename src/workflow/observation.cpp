#include "workflow/observation.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/published.hpp"
#include "network/link.hpp"
#include "rules/rulebook.hpp"
#include "sfp/parser.hpp"

namespace interlock::workflow {
namespace {

using network::Attributes;
using sfp::Model;
using sfp::Object;
using sfp::Value;

sfp::Site read_site(client::Client& client) {
  const Json listing = client.get("/inventory");
  sfp::Site site;
  for (const Json& device : listing.at("devices"))
    site.devices.push_back({device.at("name"), Attributes::from_json(device.at("attributes"))});
  for (const Json& link : listing.at("links")) {
    site.links.push_back(
        {link_label(link), link.at("a_end"), link.at("z_end"), Attributes::from_json(link.at("attributes"))});
  }
  return site;
}

// What a function printed, as JSON. Nothing if it printed nothing.
std::string typed_output(const Json& answer) {
  const std::string_view output = trimmed(answer.at("output").get_ref<const std::string&>());
  if (output.empty() || output == "null") return std::string(output);
  std::string json;
  append_typed(json, output);
  return json;
}

// Whether it can be judged by one who sees only these devices.
bool stays_within(const sfp::Statement& statement, const region::Region& seen) {
  bool within = true;
  sfp::for_each_term(statement, [&](const sfp::Term& term) {
    within = within && !(term.is_path() && term.slot == sfp::kUnbound);
  });
  sfp::for_each_set(statement, [&](const sfp::Statement& owner, const sfp::Set& set) {
    within = within && !owner.is_topological() && !set.anchor && set.region && includes(seen, *set.region);
  });
  return within;
}

}  // namespace

std::string link_label(const Json& link) {
  return network::Link{link.at("a_end"), link.at("a_port"), link.at("z_end"), link.at("z_port"),
                       link.value("index", 0)}
      .label();
}

Observation::Observation(client::Client& client, const Path& task) {
  sfp::parse_file(program_, task);
  const std::size_t own = program_.globals.size();
  for (const Path& file : rules::rule_files(files_in_force(client.workspace().root())))
    sfp::parse_file(program_, file);
  for (sfp::Constraint& rule : std::span(program_.globals).subspan(own)) rule.is_rule = true;
  // A confined token cannot observe what the other rules are about. The engine still enforces them.
  if (const Json who = client.get("/whoami"); who.contains("region")) {
    const auto seen = region::Region::from_pattern(who.value("region", ""));
    std::erase_if(program_.globals, [&](const sfp::Constraint& rule) {
      return rule.is_rule && !stays_within(rule.statement, seen);
    });
  }
  for (sfp::Name name = 0; name < program_.name_count(); ++name) names_.insert(program_.spelling(name));

  site_ = read_site(client);
  model_.emplace(program_, &site_);
  device_ = program_.name("device");
  bind_objects();
  read_facts(client);
  find_scope();
}

std::string Observation::device_of(Object object) const {
  for (std::size_t hops = 0; object != Model::kTop && hops < model_->objects().size(); ++hops) {
    const Model::Instance& instance = model_->objects()[object];
    if (instance.stored != nullptr) return instance.name;
    const Value device = model_->get(object, device_);
    if (program_.values.kind(device) == sfp::Kind::text) return program_.values.text(device);
    object = sfp::is_object(device) ? sfp::object_of(device) : instance.parent;
  }
  return {};
}

Observation::Key Observation::key_of(Object object, sfp::Name attribute) const {
  const Model::Instance& instance = model_->objects()[object];
  const std::string& name = program_.spelling(attribute);
  if (homes_[object].empty()) {
    program_.reject(
        model_->slot(object, attribute)->declaration->place,
        fmt::format("`{}` of {} cannot be kept, as that is on no device; give it an attribute `device`", name,
                    object == Model::kTop ? "the top level" : instance.name));
  }
  return {homes_[object], instance.stored != nullptr ? name : instance.name + "." + name};
}

void Observation::bind_objects() {
  for (Object object = 0; object < model_->objects().size(); ++object) {
    homes_.push_back(model_->objects()[object].frame != nullptr ? device_of(object) : "");
  }
  for (Object object = 0; object < homes_.size(); ++object) {
    if (homes_[object].empty() || model_->objects()[object].stored != nullptr) continue;
    const Value home = model_->get(Model::kTop, program_.name(homes_[object]));
    const Attributes* stored =
        sfp::is_object(home) ? model_->objects()[sfp::object_of(home)].stored : nullptr;
    if (stored == nullptr)
      reject("{} is on the device {}, which is not in the inventory", model_->objects()[object].name,
             homes_[object]);
    for (const Model::Slot& slot : model_->objects()[object].slots) {
      const std::string& key = *names_.insert(key_of(object, slot.name).attribute).first;
      if (const auto json = stored->find(key)) model_->set(object, slot.name, *json);
    }
  }
}

// One request for all the devices that get the same call.
void Observation::read_facts(client::Client& client) {
  std::map<Json, std::multimap<std::string, std::pair<Object, sfp::Name>>> requests;
  for (Object object = 0; object < homes_.size(); ++object) {
    for (const sfp::Frame::Reading* reading : model_->readings(object)) {
      const std::string device = device_of(object);
      if (device.empty())
        program_.reject(reading->place, fmt::format("{} is on no device, so this cannot be read",
                                                    model_->objects()[object].name));
      if (model_->slot(object, reading->attribute) == nullptr) continue;
      requests[invocation(reading->call, {&object, 1})].emplace(device,
                                                                std::pair(object, reading->attribute));
    }
  }
  for (const auto& [call, readers] : requests) {
    Json fields = call;
    for (const auto& reader : readers) fields["devices"]["names"].push_back(reader.first);
    const Json answers = Json::parse(client.post_as_user("/exec", fields));
    for (const Json& answer : answers.at("devices")) {
      const std::string device = answer.at("name");
      if (answer.at("outcome") != "unchanged" && answer.at("outcome") != "changed") {
        fail(Error::Kind::failed, "{} could not be read off {}: {}", call.value("function", ""), device,
             answer.value("message", ""));
      }
      const std::string json = typed_output(answer);
      for (auto [reader, end] = readers.equal_range(device); reader != end && !json.empty(); ++reader) {
        model_->set(reader->second.first, reader->second.second, json);
      }
    }
  }
}

void Observation::widen_scope(const sfp::Statement& statement) {
  sfp::for_each_term(statement, [&](const sfp::Term& term) {
    if (term.is_path() && term.slot == sfp::kUnbound) {
      const Value first = model_->get(Model::kTop, term.path[0]);
      if (sfp::is_object(first)) scope_.push_back(device_of(sfp::object_of(first)));
    }
  });
  sfp::for_each_set(statement, [&](const sfp::Statement& owner, const sfp::Set& set) {
    const bool anywhere = owner.is_topological() || set.anchor;
    uses_links_ = uses_links_ || anywhere || set.source == sfp::Set::Source::links;
    if (!anywhere && set.source == sfp::Set::Source::objects) return;
    for (const sfp::Site::Device& device : site_.devices) {
      if (anywhere || !set.region || set.region->contains(device.name)) scope_.push_back(device.name);
    }
    sort_distinct(scope_);
  });
}

// The rules are left out, since the engine sees to them.
void Observation::find_scope() {
  scope_ = homes_;
  for (const auto* constraints : {&program_.goals, &program_.globals}) {
    for (const sfp::Constraint& constraint : *constraints) {
      if (!constraint.is_rule) widen_scope(constraint.statement);
    }
  }
  for (const sfp::Frame& frame : program_.frames) {
    for (const sfp::Action& action : frame.actions) {
      for (const sfp::Statement& condition : action.precondition) widen_scope(condition);
    }
  }
  sort_distinct(scope_);
  std::erase(scope_, "");
  if (!uses_links_) return;
  names_.insert({"drained", "up", "status", "LINK_STATUS"});
  for (const std::string_view name : sfp::kCapacityAttributes) names_.emplace(name);
}

Value Observation::evaluate(const sfp::Term& term, std::span<const Object> bindings, bool but_last) const {
  if (!term.is_path()) return term.literal;
  Value value = sfp::value_of(term.slot == sfp::kUnbound ? Model::kTop : bindings[term.slot]);
  for (const sfp::Name name : std::span(term.path).first(term.path.size() - (but_last ? 1 : 0))) {
    value = sfp::is_object(value) ? model_->get(sfp::object_of(value), name)
                                  : model_->program().values.member(value, program_.spelling(name));
  }
  return value;
}

Json Observation::invocation(const sfp::Call& call, std::span<const Object> bindings) const {
  Json arguments = Json::object();
  for (const auto& [name, term] : call.arguments) {
    const Value value = evaluate(term, bindings);
    if (value == Value::undefined) program_.reject(term.place, "this path runs through null");
    arguments[program_.spelling(name)] = Json::parse(model_->json(value));
  }
  return {{"function", program_.spelling(call.function)}, {"arguments", std::move(arguments)}};
}

Json Observation::relevant(const Json& attributes) const {
  Json kept = Json::object();
  for (const auto& [name, value] : attributes.items()) {
    if (names_.contains(name) && (name != "drained" || value != false)) kept[name] = value;
  }
  return kept;
}

Json Observation::state() const {
  Json state = Json::object();
  const auto add_stored = [&](const std::string& name, const Attributes& attributes) {
    const Json kept = relevant(attributes.to_json());
    state[name] = true;
    for (const auto& [attribute, value] : kept.items()) state[fmt::format("{}.{}", name, attribute)] = value;
  };
  for (const sfp::Site::Device& device : site_.devices) {
    if (std::ranges::binary_search(scope_, device.name)) add_stored(device.name, device.attributes);
  }
  for (const sfp::Site::Link& link :
       uses_links_ ? std::span(site_.links) : std::span<const sfp::Site::Link>())
    add_stored(link.label, link.attributes);
  for (const Model::Instance& object : std::span(model_->objects()).subspan(1)) {
    for (const Model::Slot& slot :
         object.frame != nullptr ? std::span(object.slots) : std::span<const Model::Slot>()) {
      state[object.name + "." + program_.spelling(slot.name)] = Json::parse(model_->json(slot.value));
    }
  }
  return state;
}

}  // namespace interlock::workflow
