#include "config/pushed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "remote/secrets.hpp"
#include "remote/text.hpp"

namespace interlock::config {
namespace {

// Follows the mask in a sealed line, and is followed by four digits. No line of a configuration holds a tab.
constexpr std::string_view kSeal = "********\t";
constexpr std::size_t kCheckLength = 4;

std::string check_of(std::string_view secret) {
  return fmt::format("{:04x}", checksum(secret) >> 32 & 0xFFFF);
}

// All from the first difference to the last is hidden.
Line seal(const Line& line, const Pushed::Mask& mask) {
  const std::string masked = mask(line);
  if (masked == line) return line;
  const std::size_t before = std::min(masked.find(remote::kMask), line.size());
  const std::size_t after =
      std::min(masked.size() - masked.rfind(remote::kMask) - remote::kMask.size(), line.size() - before);
  return fmt::format("{}{}{}{}", line.substr(0, before), kSeal,
                     check_of(line.substr(before, line.size() - before - after)),
                     line.substr(line.size() - after));
}

Line unseal(const Line& sealed, const std::vector<const Configuration*>& known) {
  const std::size_t at = sealed.find(kSeal);
  if (at == Line::npos) return sealed;
  const std::string_view before = std::string_view(sealed).substr(0, at);
  const std::string check = sealed.substr(at + kSeal.size(), kCheckLength);
  const std::string after = sealed.substr(at + kSeal.size() + kCheckLength);
  for (const Configuration* configuration : known) {
    for (const std::string_view line : configuration->starting_with(before)) {
      const std::string_view rest = line.substr(at);
      if (rest.ends_with(after) && check_of(rest.substr(0, rest.size() - after.size())) == check)
        return Line(line);
    }
  }
  return sealed;
}

}  // namespace

std::uint64_t checksum(std::string_view text) {
  std::uint64_t sum = 0xCBF29CE484222325;  // FNV-1a.
  for (const char c : text) sum = (sum ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return sum * 0x9E3779B97F4A7C15;
}

bool Owned::covers(std::string_view line) const {
  if (paths.empty()) return false;
  const Words headers = remote::split(line, "\n");
  return std::ranges::any_of(paths, [&](const auto& path) {
    const auto starts = [](std::string_view start, std::string_view header) {
      if (header.starts_with("no ")) header.remove_prefix(3);
      return header.starts_with(start) && (header.size() == start.size() || header[start.size()] == ' ');
    };
    return std::ranges::mismatch(path, headers, starts).in1 == path.end();
  });
}

// Most lines are ours and are shown as they were written, so those are listed bare.
Json Pushed::to_note(const Mask& mask) const {
  const auto sealed = [&](const Line& line) {
    return line.find(kSeal) == Line::npos ? seal(line, mask) : line;
  };
  Json lines = Json::array();
  for (const auto& [line, entry] : entries) {
    if (entry.ours && entry.shown == std::vector{line}) {
      lines.push_back(sealed(line));
      continue;
    }
    Json shown = Json::array();
    for (const Line& form : entry.shown) shown.push_back(sealed(form));
    lines.push_back({{"line", sealed(line)}, {"shown", std::move(shown)}, {"ours", entry.ours}});
  }
  return {{"lines", std::move(lines)}, {"owns", owned.paths}, {"accepted", accepted}};
}

std::vector<std::string> Pushed::labels_in(const Json& note) {
  std::vector<std::string> labels;
  if (!note.contains("lines") || !note.contains("owns")) return labels;
  for (const Json& item : note["lines"]) {
    Line line = item.is_string() ? item : item.at("line");
    if (const std::size_t at = line.find(kSeal); at != Line::npos)
      line.replace(at, kSeal.size() + kCheckLength, remote::kMask);
    labels.push_back(label(line));
  }
  return labels;
}

Pushed Pushed::from_note(const Json& note, const std::vector<const Configuration*>& known) {
  Pushed pushed;
  if (!note.contains("lines") || !note.contains("owns")) return pushed;  // None yet, or another driver's.
  for (const Json& item : note["lines"]) {
    const Line line = unseal(item.is_string() ? item : item.at("line"), known);
    Entry& entry = pushed.entries[line];
    if (item.is_string()) {
      entry.shown = {line};
      continue;
    }
    entry.ours = item.at("ours");
    for (const Json& form : item.at("shown")) entry.shown.push_back(unseal(form, known));
  }
  pushed.owned.paths = note["owns"];
  pushed.accepted = note.value("accepted", "");
  return pushed;
}

}  // namespace interlock::config
