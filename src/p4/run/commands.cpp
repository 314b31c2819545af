// The two formats of table entries.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/run/control_plane.hpp"

namespace interlock::p4 {
namespace {

// Splits at spaces and commas, keeps "name: value" together, and makes a word of the bracket before
// arguments.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words = {""};
  const std::size_t open = line.ends_with(')') ? line.rfind('(') : std::string_view::npos;
  if (open != std::string_view::npos) line.remove_suffix(1);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool splits = i == open || line[i] == ',' || line[i] == ' ' || line[i] == '\t';
    if (!splits && line[i] != '"') words.back() += line[i];
    const bool awaits_value = !words.back().empty() && words.back().find(':') == words.back().size() - 1;
    if (splits && !words.back().empty() && !awaits_value) words.emplace_back();
    if (i == open) words.insert(words.end() - 1, "(");
  }
  if (words.back().empty() && words.size() > 1) words.pop_back();
  return words;
}

ControlPlane::Fields fields_of(std::span<const std::string> words) {
  ControlPlane::Fields fields;
  for (const std::string& word : words) {
    // The name of a slice holds a colon of its own.
    const std::size_t colon = word.find(':', word.rfind(']') + 1);
    if (colon == std::string::npos) reject("expected NAME:VALUE, not '{:.60}'", word);
    fields.emplace_back(word.substr(0, colon), word.substr(colon + 1));
  }
  return fields;
}

const std::string& word_of(const std::vector<std::string>& words, std::size_t index) {
  if (index >= words.size()) reject("{} needs more arguments", words[0]);
  return words[index];
}

std::string json_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<Replica> replicas_in(const Json& entry) {
  std::vector<Replica> replicas;
  for (const Json& replica : entry.at("replicas"))
    replicas.push_back({replica.at("egress_port"), replica.value("instance", 0)});
  return replicas;
}

}  // namespace

void for_each_command(std::string_view text, std::string_view file,
                      const std::function<void(std::size_t, std::string_view)>& visit) {
  text = utf8_text(text, file);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view whole = take_line(text);
    const std::string_view line = trimmed(whole.substr(0, std::min(whole.find('#'), whole.find("//"))));
    try {
      if (!line.empty()) visit(number, line);
    } catch (const Error& error) {
      reject("{}:{}: {}", file, number, error.what());
    }
  }
}

void ControlPlane::rule_command(const Words& words) {
  const auto open = std::ranges::find(words, "(");
  if (open == words.end() || open - words.begin() < 3)
    reject("expected {} TABLE ... ACTION(NAME:VALUE, ...)", words[0]);
  Rule rule{.table = words[1],
            .action = open[-1],
            .arguments = fields_of({open + 1, words.end()}),
            .is_default = lower_case(words[0]) == "setdefault"};
  std::span<const std::string> key(words.begin() + 2, open - 1);
  if (!key.empty() && key[0].find(':') == std::string::npos) {
    rule.priority = parse_count(key[0]);
    key = key.subspan(1);
  }
  rule.key = fields_of(key);
  add(rule);
}

bool ControlPlane::replication_command(const Words& words) {
  const std::string verb = lower_case(words[0]);
  const auto number = [&](std::size_t index) { return parse_count(word_of(words, index)); };
  if (verb == "mc_mgrp_create") {
    switch_.groups[number(1)];
  } else if (verb == "mc_node_create") {
    nodes_.emplace_back();
    for (std::size_t i = 2; i < words.size(); ++i) nodes_.back().push_back({number(i), number(1)});
  } else if (verb == "mc_node_associate") {
    if (!switch_.groups.contains(number(1)) || number(2) >= std::ssize(nodes_))
      reject("there is no such group or node");
    std::ranges::copy(nodes_[number(2)], std::back_inserter(switch_.groups[number(1)]));
  } else if (verb == "mirroring_add") {
    switch_.sessions[number(1)] = {{number(2)}};
    mirrored_groups_.erase(number(1));
  } else if (verb == "mirroring_add_mc") {
    mirrored_groups_[number(1)] = number(2);
  } else {
    return false;
  }
  for (const auto& [session, group] : mirrored_groups_) switch_.sessions[session] = switch_.groups[group];
  return true;
}

bool ControlPlane::state_command(const Words& words) {
  const std::string verb = lower_case(words[0]);
  if (verb == "pvs_add") {
    const Instance& set = instance(word_of(words, 1), "value set");
    Entry entry;
    for (const Type* part : leaves_of(*set.type->element))
      entry.key.push_back(parse_pattern(word_of(words, entry.key.size() + 2), *part));
    switch_.memory(set).entries.add(std::move(entry));
    return true;
  }
  if (verb != "register_write" && verb != "register_reset") return false;
  const Instance& array = instance(word_of(words, 1), "register");
  if (verb == "register_reset") {
    switch_.memory(array).cells.clear();
    return true;
  }
  if (array.type->arguments.empty() || !array.type->arguments[0]->fields.empty())
    reject("{} does not hold numbers", array.name);
  switch_.memory(array).cells[parse_count(word_of(words, 2))] = {
      parse_value(word_of(words, 3), *array.type->arguments[0])};
  return true;
}

void ControlPlane::command(std::string_view line) {
  const Words words = words_of(line);
  const std::string verb = lower_case(words[0]);
  if (verb == "add" || verb == "setdefault") return rule_command(words);
  // Packets are handled one by one, so there is nothing to wait for; and the others only print.
  if (verb == "wait" || verb == "mirroring_get" || verb == "register_read" || verb == "counter_read") return;
  if (!replication_command(words) && !state_command(words)) reject("unknown command '{:.60}'", words[0]);
}

void ControlPlane::load_json(const Json& document) {
  if (!document.contains("table_entries")) reject("expected a list `table_entries`");
  for (const Json& entry : document["table_entries"]) {
    Rule rule{.table = entry.at("table"),
              .action = entry.at("action_name"),
              .priority = entry.value("priority", 0),
              .is_default = entry.value("default_action", false)};
    const Json arguments = entry.value("action_params", Json::object());
    const Json match = entry.value("match", Json::object());
    for (const auto& [name, value] : arguments.items()) rule.arguments.emplace_back(name, json_text(value));
    for (const auto& [name, value] : match.items()) {
      rule.key.emplace_back(name, json_text(value.is_array() ? value.at(0) : value));
      if (value.is_array() && value.size() > 1) rule.key.back().second += "," + json_text(value[1]);
    }
    add(rule);
  }
  for (const Json& group : document.value("multicast_group_entries", Json()))
    switch_.groups[group.at("multicast_group_id")] = replicas_in(group);
  for (const Json& session : document.value("clone_session_entries", Json()))
    switch_.sessions[session.at("clone_session_id")] = replicas_in(session);
}

void ControlPlane::load(std::string_view text, std::string_view file) {
  if (!trimmed(utf8_text(text, file)).starts_with('{')) {
    return for_each_command(text, file, [&](std::size_t, std::string_view line) {
      const std::string verb = lower_case(line.substr(0, line.find_first_of(" \t")));
      if (verb != "packet" && verb != "expect") command(line);
    });
  }
  const Json document = parse_json(text, file);
  try {
    load_json(document);
  } catch (const std::exception& error) {
    reject("{}: {}", file, error.what());
  }
}

}  // namespace interlock::p4
