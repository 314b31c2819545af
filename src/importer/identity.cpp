#include "importer/identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace interlock::importer {
namespace {

using formats::Device;

// A stored device, and what one source said of it.
struct Known {
  const std::string* device;
  Origin origin;
};

class Identifier {
 public:
  Identifier(const Request& request, const network::Draft& view, const std::vector<std::string>& devices)
      : request_(request),
        rows_(request.inventory.devices),
        view_(view),
        devices_(devices),
        claimed_(devices.size()),
        listed_before_(devices.size()) {
    result_.matches.resize(rows_.size());
    uses_.reserve(rows_.size());
    for (const Device& row : rows_) ++uses_[row.name];
  }

  Identities run() {
    gather();
    // A device that is kept from before a renumbering shares its id with another, whose name then decides.
    std::ranges::stable_partition(known_[request_.source],
                                  [this](const Known& known) { return uses_.contains(known.origin.name); });
    match_by_id(known_[request_.source]);
    match_by_name(known_[request_.source]);
    for (const auto& [source, known] : known_) {
      if (source != request_.source && shares_ids(known)) match_by_id(known);
    }
    for (std::size_t row = 0; row < rows_.size(); ++row) adopt(row);
    for (const Known& known : known_[request_.source]) {
      if (claimed_[index(known.device)]) continue;
      result_.absent.push_back(known.device);
      if (request_.prune && origins_of(*view_.device(*known.device)).size() == 1)
        freed_.insert(*known.device);
    }
    name_the_rest();
    return std::move(result_);
  }

 private:
  std::size_t index(const std::string* device) const { return device - devices_.data(); }
  bool has_own_name(std::size_t row) { return !rows_[row].name.empty() && uses_[rows_[row].name] == 1; }

  // Whether a name has moved to another id. Following the ids would then give one device another's values.
  bool is_renumbered() {
    std::unordered_map<std::string_view, std::string_view> id_of;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (has_own_name(row)) id_of.emplace(rows_[row].name, rows_[row].id);
    }
    const auto has_moved = [&](const Origin& origin) {
      const auto now = id_of.find(origin.name);
      return now != id_of.end() && now->second != origin.id &&
             (origin.source == request_.source || row_with_id_.contains(origin.id));
    };
    return std::ranges::any_of(devices_, [&](const std::string& device) {
      return std::ranges::any_of(origins_of(*view_.device(device)), has_moved);
    });
  }

  void gather() {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (!rows_[row].id.empty()) row_with_id_.emplace(rows_[row].id, row);
    }
    if (request_.inventory.renumbers && is_renumbered()) row_with_id_.clear();
    for (const std::string& device : devices_) {
      for (Origin& origin : origins_of(*view_.device(device))) {
        if (origin.source == request_.source) {
          listed_before_[index(&device)] = !origin.id.empty() && !row_with_id_.empty();
        } else if (!row_with_id_.contains(origin.id)) {
          continue;
        }
        const std::string source = std::move(origin.source);
        known_[source].push_back({&device, std::move(origin)});
      }
    }
  }

  // The device keeps its name unless the source has changed `old_name`.
  void claim(std::size_t row, const std::string* device, std::string_view old_name) {
    if (result_.matches[row].stored != nullptr || claimed_[index(device)]) return;
    claimed_[index(device)] = true;
    result_.matches[row].stored = device;
    if (old_name == rows_[row].name) {
      result_.matches[row].name = *device;
    } else {
      freed_.insert(*device);
    }
  }

  void match_by_id(const std::vector<Known>& known) {
    for (const auto& [device, origin] : known) {
      if (const auto row = row_with_id_.find(origin.id); row != row_with_id_.end())
        claim(row->second, device, origin.name);
    }
  }

  // Another source is the same system, saved elsewhere or filtered otherwise, if half its ids have our names.
  bool shares_ids(const std::vector<Known>& known) const {
    std::size_t named = 0;
    std::size_t alike = 0;
    for (const Known& each : known) {
      named += each.origin.name.empty() ? 0 : 1;
      alike += !each.origin.name.empty() && each.origin.name == rows_[row_with_id_.at(each.origin.id)].name
                   ? 1
                   : 0;
    }
    return alike > 0 && 2 * alike >= named;
  }

  void match_by_name(const std::vector<Known>& known) {
    std::unordered_map<std::string_view, std::vector<const Known*>> namesakes;
    for (const Known& each : known) {
      if (each.origin.id.empty() || row_with_id_.empty()) namesakes[each.origin.name].push_back(&each);
    }
    std::map<std::string_view, std::vector<std::size_t>> doubtful;
    for (std::size_t row = 0; row < rows_.size() && !namesakes.empty(); ++row) {
      const auto found = namesakes.find(rows_[row].name);
      if (found == namesakes.end()) continue;
      if (found->second.size() == 1 && has_own_name(row)) {
        claim(row, found->second[0]->device, found->first);
      } else {
        doubtful[found->first].push_back(row);
      }
    }
    for (const auto& [name, rows] : doubtful) match_by_values(rows, namesakes[name]);
  }

  // First the rows that have not changed, and then the pairs that have most in common, if that is half or
  // more.
  void match_by_values(const std::vector<std::size_t>& rows, const std::vector<const Known*>& candidates) {
    constexpr std::size_t kMostPairs = 1'000'000;
    std::multimap<std::string_view, const Known*> by_fingerprint;
    for (const Known* each : candidates) by_fingerprint.emplace(each->origin.fingerprint, each);
    std::vector<std::pair<std::size_t, std::string>> changed;
    for (const std::size_t row : rows) {
      std::string fingerprint = fingerprint_of(rows_[row].attributes);
      const auto same = by_fingerprint.lower_bound(fingerprint);
      if (same != by_fingerprint.end() && same->first == fingerprint) {
        claim(row, same->second->device, rows_[row].name);
        by_fingerprint.erase(same);
      } else {
        changed.emplace_back(row, std::move(fingerprint));
      }
    }
    if (changed.size() * by_fingerprint.size() > kMostPairs) return;
    std::multimap<std::size_t, std::pair<std::size_t, const Known*>, std::greater<>> pairs;
    for (const auto& [row, fingerprint] : changed) {
      for (const auto& [before, known] : by_fingerprint) {
        const std::size_t common = values_in_common(fingerprint, before);
        if (2 * common >= std::min(values_in(fingerprint), values_in(before)))
          pairs.emplace(common, std::pair(row, known));
      }
    }
    for (const auto& [common, pair] : pairs) claim(pair.first, pair.second->device, rows_[pair.first].name);
  }

  std::string suffixed_name(std::size_t row) const {
    const Device& device = rows_[row];
    return fmt::format("{}-{}", device.name.empty() ? "unnamed" : device.name,
                       device.id.empty() ? digest_of(fingerprint_of(device.attributes)) : device.id);
  }

  static std::string attempt(const std::string& name, std::size_t number) {
    return number == 1 ? name : fmt::format("{}-{}", name, number);
  }

  const std::string* stored_named(std::string_view name) const {
    const auto found = std::ranges::lower_bound(devices_, name);
    return found != devices_.end() && *found == name ? &*found : nullptr;
  }

  // Takes over a device that a task or another source made: by its name, unless this source knows it by
  // another id; or by a suffixed name, if the other source said just the same of it.
  void adopt(std::size_t row) {
    if (result_.matches[row].stored != nullptr || devices_.empty()) return;
    const Device& listed = rows_[row];
    if (has_own_name(row)) {
      const std::string* device = stored_named(listed.name);
      if (device != nullptr && !listed_before_[index(device)]) claim(row, device, listed.name);
      return;
    }
    const std::string name = suffixed_name(row);
    const std::string* device = stored_named(attempt(name, ++adoptions_[name]));
    if (device == nullptr) return;
    for (const Origin& origin : origins_of(*view_.device(*device))) {
      if (origin.name == listed.name && origin.fingerprint == fingerprint_of(listed.attributes))
        claim(row, device, listed.name);
    }
  }

  // Real names go first, so that a suffixed name never takes one.
  void name_the_rest() {
    const auto is_free = [&](std::string_view name) {
      return freed_.contains(name) || stored_named(name) == nullptr;
    };
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      std::string& name = result_.matches[row].name;
      if (name.empty() && has_own_name(row) && is_free(rows_[row].name)) name = rows_[row].name;
    }
    std::unordered_map<std::string, std::size_t> attempts;
    std::unordered_set<std::string_view> given;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      std::string& name = result_.matches[row].name;
      if (!name.empty()) continue;
      const std::string base = suffixed_name(row);
      do {
        name = attempt(base, ++attempts[base]);
      } while (!is_free(name) || uses_.contains(name) || !given.insert(name).second);
    }
  }

  const Request& request_;
  const std::vector<Device>& rows_;
  const network::Draft& view_;
  const std::vector<std::string>& devices_;
  Identities result_;
  // By source. Of other sources, only ids that we have too.
  std::map<std::string, std::vector<Known>> known_;
  std::unordered_map<std::string_view, std::size_t> uses_;  // How many rows have each name.
  std::unordered_map<std::string_view, std::size_t> row_with_id_;
  std::unordered_map<std::string, std::size_t> adoptions_;
  std::vector<bool> claimed_;
  std::vector<bool> listed_before_;  // By this source, with an id.
  std::unordered_set<std::string_view> freed_;
};

}  // namespace

Identities identify(const Request& request, const network::Draft& view,
                    const std::vector<std::string>& devices) {
  return Identifier(request, view, devices).run();
}

}  // namespace interlock::importer
