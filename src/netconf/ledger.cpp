#include "netconf/ledger.hpp"

#include "yang/edit.hpp"
#include "yang/json.hpp"

namespace interlock::netconf {

using yang::carried;
using yang::edited;
using yang::Node;

Effect Effect::between(const Node& from, const Node& to) {
  return {yang::apart_from(from, to), yang::apart_from(to, from)};
}

Effect Effect::parse(Visit& visit, const Json& pair) {
  return {visit.parse(pair.is_array() ? pair[0] : Json()), visit.parse(pair.is_array() ? pair[1] : Json())};
}

Json Effect::to_json() const { return Json::array({yang::to_json(before), yang::to_json(after)}); }

Ledger Ledger::parse(Visit& visit, const Json& config, const Json& pushed) {
  if (!pushed.contains("tree")) {
    // It was not written for this device's schema, so it is checked now.
    return {.config = visit.parse(config, yang::Origin::user), .of_template = Effect::parse(visit, Json())};
  }
  return {.config = visit.parse(config.is_null() ? pushed["tree"] : config),
          .agreed = visit.parse(pushed["tree"]),
          .of_template = Effect::parse(visit, pushed.at("template")),
          .hashes = pushed.at("hashes")};
}

Node Ledger::meet(Seals& seals, const Node& shown) {
  config = seals.with_sealed_keys(std::move(config));
  if (agreed) {
    agreed = seals.sealed(std::move(*agreed));
  } else {
    agreed = shown;
    config = edited(shown, config);
  }
  Hashes current;
  Node actual = shown;
  yang::change_values(actual, [&](Node& leaf) {
    if (const auto hash = hashes.find(leaf.value); hash != hashes.end())
      leaf.value = current.insert(*hash).first->second;
  });
  hashes = std::move(current);
  return actual;
}

void Ledger::apply_template(const Node& edit) {
  if (edit.children.empty() && of_template.before == of_template.after) return;
  const Node without = carried(of_template.after, of_template.before, config);
  const Node with_old = carried(of_template.before, of_template.after, without);
  const Node with_new = edited(without, edit);
  // What tasks have added inside the template's entries is in none of the three, and stays.
  config = edited(carried(with_old, with_new, std::move(config)), edit);
  of_template = Effect::between(without, with_new);
}

void Ledger::follow(const Node& from, const Node& to) {
  config = carried(from, to, std::move(config));
  agreed = carried(from, to, std::move(*agreed));
}

network::Attributes Ledger::notes(const std::string& schema_name) const {
  const std::string config_text = yang::json_text(config);
  network::Attributes notes;
  notes.set("config", config_text);
  notes.set("pushed", fmt::format(R"({{"hashes":{},"template":{},"tree":{}}})", to_text(hashes),
                                  to_text(of_template.to_json()),
                                  config == *agreed ? config_text : yang::json_text(*agreed)));
  notes.set("schema", quote(schema_name));
  return notes;
}

}  // namespace interlock::netconf
