#include "atlas/census.hpp"

#include <algorithm>
#include <utility>

#include "network/link.hpp"

namespace interlock::atlas {
namespace {

constexpr std::size_t kLinksAtATime = 20'000;
constexpr std::size_t kLongestDifference = 4096;
constexpr std::size_t kMostColumns = 4;

}  // namespace

void Census::note_write(network::Subject subject, std::string_view key) {
  if (subject == network::Subject::resource) return;
  const bool removed = inventory_.find(subject, key) == nullptr;
  if (subject == network::Subject::device) {
    if (removed) drift_.erase(std::string(key));
    mark(key);
    if (removed) return;
    for (Column& column : columns_) column.read(*inventory_.names().find(key));
  } else if (removed || inventory_.link_count() != links_counted_) {
    links_.clear();
    links_read_to_ = 0;
  }
}

void Census::note_drift(const std::string& device, std::optional<Drift> drift) {
  if (drift) {
    if (drift->difference.size() > kLongestDifference)
      drift->difference =
          drift->difference.substr(0, drift->difference.rfind('\n', kLongestDifference) + 1) + "...";
    drift_.insert_or_assign(device, std::move(*drift));
  } else if (drift_.erase(device) == 0) {
    return;
  }
  mark(device);
}

const Drift* Census::drift_of(std::string_view device) const {
  const auto found = drift_.find(device);
  return found == drift_.end() ? nullptr : &found->second;
}

const std::vector<NameId>& Census::devices() {
  const region::NameIndex& names = inventory_.names();
  if (std::exchange(sorted_at_, names.revision()) == names.revision()) return devices_;
  std::vector<std::pair<std::string_view, NameId>> named;
  named.reserve(names.size());
  for (NameId id = 0; named.size() < names.size(); ++id) {
    if (names.in_use(id)) named.emplace_back(names.name(id), id);
  }
  std::ranges::sort(named, [](const auto& a, const auto& b) { return counts_before(a.first, b.first); });
  devices_.clear();
  for (const auto& device : named) devices_.push_back(device.second);
  return devices_;
}

const std::vector<Marks>& Census::marks() {
  if (!std::exchange(marked_, true)) {
    for (const NameId id : devices()) mark(inventory_.names().name(id));
  }
  return marks_;
}

void Census::mark(std::string_view device) {
  const auto id = marked_ ? inventory_.names().find(device) : std::nullopt;
  if (!id) return;
  if (*id >= marks_.size()) marks_.resize(*id + 1);
  const network::Record& record = *inventory_.find(network::Subject::device, device);
  marks_[*id] = (record.attributes.find("drained") == "true" ? bit_of(kDrained) : 0) |
                (record.notes.find("sync") || drift_.contains(device) ? bit_of(kDrifted) : 0);
}

bool Census::read_links() {
  const region::NameIndex& names = inventory_.names();
  links_counted_ = inventory_.link_count();
  const std::size_t enough = std::min(links_counted_, links_.size() + kLinksAtATime);
  const std::size_t ids = marks().size();
  for (; links_.size() < enough && links_read_to_ < ids; ++links_read_to_) {
    if (!names.in_use(links_read_to_)) continue;
    const std::string& device = names.name(links_read_to_);
    for (const std::string& key : inventory_.links_at(device)) {
      const network::Link link = network::Link::from_key(key);
      const auto peer = link.a_end == device ? names.find(link.z_end) : std::nullopt;
      if (peer) links_.emplace_back(links_read_to_, *peer);
    }
  }
  return links_.size() >= links_counted_ || links_read_to_ >= ids;
}

bool Census::read_column(const std::string& attribute) {
  auto column = std::ranges::find(columns_, attribute, &Column::attribute);
  if (column == columns_.end()) {
    if (columns_.size() == kMostColumns) {
      // One that is not whole has a reader, who would never finish if it could be taken away.
      const auto spare = std::ranges::find_if(columns_, &Column::is_whole);
      if (spare == columns_.end()) return false;
      columns_.erase(spare);
    }
    column = columns_.emplace(columns_.end(), inventory_, attribute);
  }
  columns_.splice(columns_.end(), columns_, column);
  column->read_more(marks().size());
  return column->is_whole();
}

const Column& Census::column(const std::string& attribute) const {
  return *std::ranges::find(columns_, attribute, &Column::attribute);
}

}  // namespace interlock::atlas
