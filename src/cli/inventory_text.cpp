#include <map>

#include "base/text.hpp"
#include "cli/inventory_commands.hpp"
#include "network/link.hpp"

namespace interlock::cli {
namespace {

using formats::JsonView;

constexpr std::size_t kMostLines = 30;

std::string shortened(std::string_view json) {
  constexpr std::size_t kWidth = 48;
  const bool word =
      json.starts_with('"') && json.size() > 2 && json.find_first_of(" \\") == std::string_view::npos;
  if (word) json = json.substr(1, json.size() - 2);
  if (json.size() <= kWidth) return std::string(json);
  std::size_t end = kWidth - 3;
  while ((json[end] & 0xC0) == 0x80) --end;
  return std::string(json.substr(0, end)) + "...";
}

std::string pairs_of(JsonView attributes) {
  std::string text;
  for (const auto& member : attributes.members()) {
    text.append(text.empty() ? "" : " ").append(member.name()).append("=").append(shortened(member.value));
  }
  return text;
}

std::string describe_import_change(JsonView change) {
  const std::string subject = change.first_of({"device", "link"}).text();
  const std::string kind = change["change"].text();
  if (kind == "added")
    return fmt::format("+ {}{}{}\n", subject, change["after"].is_empty() ? "" : "  ",
                       pairs_of(change["after"]));
  if (kind == "removed") return fmt::format("- {}\n", subject);
  std::string text =
      change["was"].is_null() ? "" : fmt::format("~ {}: was {}\n", subject, change["was"].text());
  for (const auto& member : change["after"].members()) {
    text += fmt::format("~ {}: {}: {} -> {}\n", subject, member.name(),
                        change["before"][member.name()].json(), member.value);
  }
  return text;
}

std::string describe_counts(std::string_view heading, JsonView counts) {
  std::vector<std::string> parts;
  for (const auto& member : counts.members()) {
    if (member.value != "0") parts.push_back(fmt::format("{} {}", member.value, member.name()));
  }
  return fmt::format("{}: {}{}\n", heading, fmt::join(parts, ", "), parts.empty() ? "none" : "");
}

}  // namespace

std::string describe_notices(std::string_view heading, const std::vector<formats::Notice>& notices) {
  std::map<std::string_view, std::vector<std::string_view>> by_reason;
  for (const auto& [what, why] : notices) by_reason[why].push_back(what);
  std::string text = notices.empty() ? "" : fmt::format("{}:\n", heading);
  std::size_t lines = 0;
  for (const auto& [why, subjects] : by_reason) {
    if (++lines > kMostLines)
      return text + fmt::format("  and {}; --json lists all\n",
                                count_of(by_reason.size() - kMostLines, "more reason"));
    text += fmt::format("  {}: {}\n", list_some(subjects), why);
  }
  return text;
}

std::string describe_import(JsonView report, bool preview) {
  std::string text;
  std::size_t lines = 0;
  for (const JsonView change : report["changes"].items()) {
    if (!preview && change["change"].text() == "added") continue;
    if (preview || ++lines <= kMostLines) text += describe_import_change(change);
  }
  if (lines > kMostLines)
    text += fmt::format("and {}; --json lists all\n", count_of(lines - kMostLines, "more change"));
  for (const auto& [field, heading] : {std::pair("skipped", "Skipped"),
                                       {"kept", "Kept"},
                                       {"warnings", "Warnings"},
                                       {"unresolved", "Unresolved, so no device will be sent them"}}) {
    std::vector<formats::Notice> notices;
    for (const JsonView notice : report[field].items())
      notices.push_back({notice["what"].text(), notice["why"].text()});
    text += describe_notices(heading, notices);
  }
  return text + describe_counts("Devices", report["devices"]) + describe_counts("Links", report["links"]);
}

std::string describe_listing(JsonView listing) {
  const std::vector<JsonView> devices = listing["devices"].items();
  const std::vector<JsonView> links = listing["links"].items();
  std::vector<std::vector<std::string>> rows;
  for (const JsonView device : devices) {
    const std::string sync = device["sync"].is_null() ? "" : fmt::format(" ({})", device["sync"].text());
    rows.push_back({device["name"].text() + sync, devices.size() > 1 ? pairs_of(device["attributes"]) : ""});
  }
  if (devices.size() == 1) {
    for (const auto& member : devices[0]["attributes"].members()) {
      const JsonView reason = devices[0]["unresolved"][member.name()];
      rows.push_back({"  " + member.name(), std::string(member.value),
                      reason.is_null() ? "" : "unresolved: " + reason.text()});
    }
  }
  std::string text = format_table(rows);
  rows.clear();
  for (const JsonView link : links) {
    const network::Link ends = {link["a_end"].text(), link["a_port"].text(), link["z_end"].text(),
                                link["z_port"].text()};
    rows.push_back({ends.label(), pairs_of(link["attributes"])});
  }
  if (!links.empty()) text += "\n" + format_table(rows);
  return text + fmt::format("{}, {}\n", count_of(devices.size(), "device"), count_of(links.size(), "link"));
}

}  // namespace interlock::cli
