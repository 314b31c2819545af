#include "engine/journal_skim.hpp"

#include <charconv>

#include "base/json_writer.hpp"

namespace interlock::engine::journal {

// Such a row reads ["changes",STEP,[[KIND,KEY,...],...]], with no blanks.
void Skimmer::skim(store::JournalRow& row) {
  constexpr std::string_view kHead = R"(["changes",)";
  std::string_view rest = row.entry;
  if (row.sequence < next_sequence_ || !rest.starts_with(kHead)) return;
  next_sequence_ = row.sequence + 1;
  std::size_t step = 0;
  rest = {std::from_chars(rest.begin() + kHead.size(), rest.end(), step).ptr + 2, rest.end()};

  std::size_t& matches = matches_[step];
  JsonWriter out;
  out.open('[').string("changes").number(step).open('[');
  while (rest.starts_with('[')) {
    const std::string_view change = rest.substr(0, value_length(rest));
    rest.remove_prefix(change.size() + 1);
    std::string_view key = change.substr(change.find(',') + 1);
    key = key.substr(0, value_length(key));
    const bool wanted =
        containing_.empty() ||
        (key.starts_with('"') ? unquote(key) : std::string(key)).find(containing_) != std::string::npos;
    if (wanted && ++matches <= most_) out.raw(change);
  }
  row.entry = out.close(']').close(']').take();
}

std::size_t Skimmer::left_out(std::size_t step) const {
  const auto found = matches_.find(step);
  return found == matches_.end() ? 0 : found->second - std::min(found->second, most_);
}

}  // namespace interlock::engine::journal
