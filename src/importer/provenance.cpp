#include "importer/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>

#include "base/json_writer.hpp"

namespace interlock::importer {
namespace {

using formats::JsonView;

// Characters of six bits each. One attribute's mark is the hash of its name, and then that of its value.
constexpr std::size_t kNameWidth = 5;
constexpr std::size_t kMarkWidth = 12;
using Mark = std::array<char, kMarkWidth>;

// Fingerprints are stored, so this must never change: 64-bit FNV-1a, then mixed so that each bit counts.
std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char c : text) hash = (hash ^ c) * 0x100000001B3;
  hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

Mark mark_of(const Attributes::Member& attribute) {
  constexpr std::string_view kDigits = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
  Mark mark{};
  std::uint64_t hash = stable_hash(attribute.quoted_name);
  for (std::size_t at = 0; at < kMarkWidth; ++at, hash >>= 6) {
    if (at == kNameWidth) hash = stable_hash(attribute.value);
    mark[at] = kDigits[hash % kDigits.size()];
  }
  return mark;
}

bool has_mark(std::string_view fingerprint, std::string_view prefix) {
  const auto marks = std::views::iota(std::size_t{0}, values_in(fingerprint));
  return std::ranges::binary_search(marks, prefix, {}, [&](std::size_t index) {
    return fingerprint.substr(index * kMarkWidth, prefix.size());
  });
}

JsonView imported_note(const network::Record& record) { return JsonView(record.notes)["imported"]; }

}  // namespace

std::string fingerprint_of(const Attributes& attributes) {
  std::vector<Mark> marks;
  marks.reserve(16);
  for (const auto& attribute : attributes) {
    if (attribute.value != "null") marks.push_back(mark_of(attribute));
  }
  std::ranges::sort(marks);
  std::string fingerprint;
  fingerprint.reserve(marks.size() * kMarkWidth);
  for (const Mark& mark : marks) fingerprint.append(mark.data(), mark.size());
  return fingerprint;
}

std::size_t values_in(std::string_view fingerprint) { return fingerprint.size() / kMarkWidth; }

std::size_t values_in_common(std::string_view a, std::string_view b) {
  std::size_t common = 0;
  for (std::size_t at = 0; at < a.size(); at += kMarkWidth)
    common += has_mark(b, a.substr(at, kMarkWidth)) ? 1 : 0;
  return common;
}

std::string digest_of(std::string_view fingerprint) {
  return fmt::format("{:06x}", stable_hash(fingerprint) >> 40);
}

bool Origin::gave(const Attributes::Member& attribute) const {
  return has_mark(fingerprint, {mark_of(attribute).data(), kMarkWidth});
}

bool Origin::named(const Attributes::Member& attribute) const {
  return has_mark(fingerprint, {mark_of(attribute).data(), kNameWidth});
}

std::vector<Origin> origins_of(const network::Record& record) {
  std::vector<Origin> origins;
  for (const auto& member : imported_note(record).members()) {
    const std::vector<JsonView> fields = JsonView(member.value).items();
    const std::string_view quoted = fields.at(2).json();
    origins.push_back(
        {member.name(), fields[0].text(), fields[1].text(), quoted.substr(1, quoted.size() - 2)});
  }
  return origins;
}

std::string note_with(const network::Record& record, const Origin& origin) {
  JsonWriter entry;
  entry.open('{')
      .key(origin.source)
      .open('[')
      .string(origin.name)
      .string(origin.id)
      .string(origin.fingerprint);
  std::string text = entry.close(']').close('}').take();
  const JsonView before = imported_note(record);
  if (before.is_null() || before.json() == text) return text;
  Attributes note = before.attributes();
  note.patch(Attributes::from_text(std::move(text)));
  return note.text();
}

std::string note_without(const network::Record& record, std::string_view source) {
  Attributes note = imported_note(record).attributes();
  note.erase(source);
  return note.empty() ? "null" : note.text();
}

}  // namespace interlock::importer
