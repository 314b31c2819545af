#include "p4switch/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/cost/quantity.hpp"
#include "p4/run/pcap.hpp"

namespace interlock::p4switch {
namespace {

constexpr auto kSettings = std::to_array<std::string_view>(
    {"p4_include", "p4_define", "p4_entries", "p4_target", "p4_line_rate", "p4_frame_size", "p4_clock",
     "p4_budget", "p4_traffic", "p4_cache_miss", "p4_by"});

Json settings_of(const device::Call& call, const std::string& program) {
  Json settings = {{"program", program}, {"is_switch", call.record.attributes.find("p4_socket").has_value()}};
  for (const auto& attribute : call.record.attributes) {
    const std::string name = attribute.name();
    if (!lower_case(name).starts_with("p4_")) continue;
    const Json value = Json::parse(attribute.value);
    if (value.contains("$unresolved"))
      reject("{} was not resolved by the import: {}", name, value["$unresolved"].get<std::string>());
    if (std::ranges::count(kSettings, name) > 0) {
      settings[name] = value;
    } else if (name != "p4_program" && name != "p4_socket") {
      // A misspelt budget must not pass for no budget.
      reject("the attribute {} is unknown: the gate reads p4_program, p4_socket, {}", name,
             fmt::join(kSettings, ", "));
    }
  }
  return settings;
}

std::optional<std::string> text_setting(const Json& settings, const char* name) {
  const Json value = settings.value(name, Json());
  if (value.is_null() || (value.is_string() && value.get<std::string>().empty())) return std::nullopt;
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::optional<double> number_setting(const Json& settings, const char* name) {
  const std::optional<std::string> text = text_setting(settings, name);
  if (text && !p4::parse_quantity(*text)) reject("{} must be a number", name);
  return text ? p4::parse_quantity(*text) : std::nullopt;
}

std::vector<std::string> list_setting(const Json& settings, const char* name) {
  if (settings.contains(name) && settings[name].is_array()) return settings[name];
  const std::optional<std::string> one = text_setting(settings, name);
  return one ? std::vector{*one} : std::vector<std::string>();
}

p4::Question question_of(const Json& settings, const Path& workspace) {
  return {.target = text_setting(settings, "p4_target").value_or(std::string(p4::kDefaultTarget)),
          .traffic = text_setting(settings, "p4_traffic"),
          .cache_miss = text_setting(settings, "p4_cache_miss"),
          .line_rate = text_setting(settings, "p4_line_rate"),
          .clock = text_setting(settings, "p4_clock"),
          .frame_bytes = number_setting(settings, "p4_frame_size"),
          .budget = number_setting(settings, "p4_budget"),
          .judge = text_setting(settings, "p4_by").value_or("auto"),
          .folder = workspace};
}

// Errors quote these files, so an attribute must not be able to name just any file of the server's.
Image image_of(const Json& settings, const Path& workspace) {
  Image image{.name = settings["program"], .entries_name = text_setting(settings, "p4_entries").value_or("")};
  if (!lower_case(image.name).ends_with(".p4")) reject("p4_program must name a .p4 file");
  const Path entries = (workspace / image.entries_name).lexically_normal();
  if (entries.lexically_relative(workspace).string().starts_with(".."))
    reject("p4_entries must lie within the workspace");
  if (!image.entries_name.empty()) image.entries = read_file(entries);
  p4::Input input{workspace / image.name, list_setting(settings, "p4_include"),
                  list_setting(settings, "p4_define")};
  for (std::string& folder : input.include_folders) folder = workspace / folder;
  image.text = preprocess(input);
  return image;
}

// What cannot be judged does not pass.
template <typename Rule>
Ruling refusing_faults(const Rule& rule) {
  try {
    return rule();
  } catch (const std::exception& error) {
    return {false, error.what()};
  }
}

}  // namespace

std::optional<std::string> program_for(const device::Job& job, const device::Call& call) {
  if (std::optional<std::string> given = text_setting(job.arguments, "p4_program")) return given;
  // An upgrade of the user's may mean any software by this word.
  std::optional<std::string> given = text_setting(job.arguments, "program");
  if (given && lower_case(*given).ends_with(".p4")) return given;
  const std::optional<std::string> attribute = call.record.attributes.get_text("p4_program");
  return attribute == "" ? std::nullopt : attribute;
}

Ruling Judge::rule_on(const Json& settings, const Path& workspace) {
  constexpr std::size_t kMaxRemembered = 64;
  const Image image = image_of(settings, workspace);
  p4::Question question = question_of(settings, workspace);
  const std::string traffic = question.traffic ? read_file(workspace / *question.traffic) : "";
  if (p4::is_capture(traffic) && !image.entries_name.empty()) question.entries = image.entries_name;
  std::string key = fmt::format("{} {} {} {}", to_text(settings), std::hash<std::string>()(traffic),
                                std::hash<std::string>()(image.entries), image.text);
  for (const Path& file : p4::Target::load(question.target, workspace).files) key += read_file(file);
  if (!verdicts_.contains(key)) {
    if (verdicts_.size() == kMaxRemembered) verdicts_.clear();
    const p4::Program program(image.text, image.name);
    verdicts_.emplace(
        key, question.budget || question.line_rate ? p4::Analysis(program, question).verdict() : Json());
  }
  const Json& verdict = verdicts_[key];
  Ruling ruling{verdict.is_null() || verdict["verdict"] == "within-budget",
                image.name + " is valid; the device has no p4_line_rate or p4_budget"};
  if (!verdict.is_null()) {
    ruling.reason = fmt::format(
        "{} is {} budget: it costs {:.6g} cycles a packet {} on the target {}, and the device has {}",
        image.name, ruling.passed ? "within" : "over",
        verdict[verdict["judged_by"].get<std::string>()].get<double>(),
        verdict["judged_by"] == "worst" ? "at worst" : "on average", question.target,
        verdict["budget"].dump());
  }
  if (ruling.passed && settings["is_switch"]) ruling.image = to_text(image);
  return ruling;
}

std::vector<Ruling> Judge::rule(const device::Job& job) {
  std::vector<Ruling> rulings;
  rulings.reserve(job.calls.size());
  std::map<Json, Ruling> alike;
  for (const device::Call& call : job.calls) {
    rulings.push_back(refusing_faults([&]() -> Ruling {
      const std::optional<std::string> program = program_for(job, call);
      if (!program) return {true, "it has no p4_program"};
      const Json settings = settings_of(call, *program);
      if (!alike.contains(settings))
        alike[settings] = refusing_faults([&] { return rule_on(settings, job.access->workspace); });
      return alike[settings];
    }));
  }
  return rulings;
}

}  // namespace interlock::p4switch
