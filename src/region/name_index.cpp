#include "region/name_index.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "region/name_table.hpp"
#include "region/name_trie.hpp"

namespace interlock::region {

struct NameIndex::Body {
  std::deque<std::string> names;  // By id. A deque, so that references to them stay valid.
  std::vector<bool> in_use;
  std::vector<NameId> free_ids;
  NameTable ids{names};
  NameTrie forward{names, Direction::forward};
  NameTrie backward{names, Direction::backward};

  std::uint64_t revision = 0;
  std::vector<NameId> changes;  // The latest, one to a revision.

  void note_change(NameId id) {
    constexpr std::size_t kRemembered = 256;
    if (changes.size() == 2 * kRemembered) changes.erase(changes.begin(), changes.begin() + kRemembered);
    changes.push_back(id);
    ++revision;
    forget();
  }

  // A pattern such as `.*pod3.*` has to be tried on every name, so its matches are kept until a name changes.
  std::unordered_map<std::string, std::vector<NameId>> remembered;
  std::size_t remembered_bytes = 0;

  void forget() {
    if (std::exchange(remembered_bytes, 0) > 0) remembered.clear();
  }

  void remember(const std::string& pattern, const std::vector<NameId>& matches) {
    constexpr std::size_t kMostBytes = std::size_t{16} << 20;
    constexpr std::size_t kEntryBytes = 100;
    if (remembered_bytes > kMostBytes) forget();
    remembered.insert_or_assign(pattern, matches);
    remembered_bytes += kEntryBytes + pattern.size() + matches.size() * sizeof(NameId);
  }

  // Which end of the names tells more depends on the pattern and on the network, so two searches race.
  std::vector<NameId> search(const Region& region) {
    constexpr std::int64_t kTurn = 128;
    NameTrie::Search from_start(forward, *region.automaton());
    if (from_start.advance(kTurn)) return std::move(from_start.found);
    std::optional<NameTrie::Search> from_end;
    if (const Automaton* reversed = region.automaton(Direction::backward))
      from_end.emplace(backward, *reversed);
    for (;;) {
      const bool end_won = from_end && from_end->advance(kTurn);
      if (!end_won && !from_start.advance(kTurn)) continue;
      std::vector<NameId>& matches = end_won ? from_end->found : from_start.found;
      remember(region.pattern(), matches);
      return std::move(matches);
    }
  }
};

NameIndex::NameIndex() : body_(std::make_unique<Body>()) {}
NameIndex::NameIndex(NameIndex&&) noexcept = default;
NameIndex& NameIndex::operator=(NameIndex&&) noexcept = default;
NameIndex::~NameIndex() = default;

NameId NameIndex::insert(std::string_view name) {
  if (const auto known = find(name)) return *known;
  Body& body = *body_;
  if (body.free_ids.empty()) {
    body.free_ids.push_back(body.names.size());
    body.names.emplace_back();
    body.in_use.push_back(false);
  }
  const NameId id = body.free_ids.back();
  body.free_ids.pop_back();
  body.names[id] = std::string(name);
  body.in_use[id] = true;
  body.ids.insert(id);
  body.forward.insert(id);
  body.backward.insert(id);
  body.note_change(id);
  return id;
}

void NameIndex::erase(std::string_view name) {
  const auto id = find(name);
  if (!id) return;
  Body& body = *body_;
  body.forward.erase(*id);
  body.backward.erase(*id);
  body.ids.erase(*id);
  body.in_use[*id] = false;
  body.free_ids.push_back(*id);
  body.note_change(*id);
}

std::optional<NameId> NameIndex::find(std::string_view name) const { return body_->ids.find(name); }

const std::string& NameIndex::name(NameId id) const { return body_->names[id]; }

std::size_t NameIndex::size() const { return body_->ids.size(); }

std::vector<NameId> NameIndex::match(const Region& region) const {
  std::vector<NameId> ids = match_unordered(region);
  const auto name_of = [this](NameId id) -> std::string_view { return name(id); };
  if (std::ranges::is_sorted(ids, {}, name_of)) return ids;
  std::ranges::stable_sort(ids, {}, name_of);
  constexpr std::size_t kWorthKeeping = 10'000;
  if (ids.size() >= kWorthKeeping && region.spelt_names() == nullptr) body_->remember(region.pattern(), ids);
  return ids;
}

std::vector<NameId> NameIndex::match_unordered(const Region& region) const {
  if (const auto* names = region.spelt_names()) {
    std::vector<NameId> ids;
    for (const std::string& name : *names) {
      if (const auto id = find(name)) ids.push_back(*id);
    }
    return ids;
  }
  const auto known = body_->remembered.find(region.pattern());
  return known != body_->remembered.end() ? known->second : body_->search(region);
}

std::uint64_t NameIndex::revision() const { return body_->revision; }

std::optional<std::span<const NameId>> NameIndex::changes_since(std::uint64_t revision) const {
  if (body_->revision - revision > body_->changes.size()) return std::nullopt;
  return std::span<const NameId>(body_->changes).last(body_->revision - revision);
}

bool NameIndex::in_use(NameId id) const { return id < body_->in_use.size() && body_->in_use[id]; }

}  // namespace interlock::region
