#include "planner/state_set.hpp"

#include <algorithm>
#include <bit>

namespace interlock::planner {

StateSet::StateSet(const Problem& problem) : formula_(problem.formula), table_(64, kNone) {
  std::uint32_t used = 0;
  for (Variable variable = 0; variable < formula_.variable_count(); ++variable) {
    const auto bits =
        static_cast<std::uint32_t>(std::bit_width<std::uint64_t>(formula_.facts(variable).size() - 1));
    if (used + bits >= 64) {
      ++width_;
      used = 0;
    }
    fields_.push_back({static_cast<std::uint32_t>(width_ - 1), used, (std::uint64_t{1} << bits) - 1});
    used += bits;
  }
  words_.resize(width_);
  write_last(problem.initial);
  bucket(0) = size_++;
}

void StateSet::write_last(std::span<const Fact> facts) {
  for (const Fact fact : facts) {
    const Variable variable = formula_.variable_of(fact);
    const Field& field = fields_[variable];
    std::uint64_t& word = words_[size_ * width_ + field.word];
    word = (word & ~(field.mask << field.shift)) | std::uint64_t{fact - formula_.first_fact(variable)}
                                                       << field.shift;
  }
}

std::uint32_t& StateSet::bucket(std::uint32_t state) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : words(state)) hash = (std::rotl(hash, 29) ^ word) * 0x9E3779B97F4A7C15;
  for (std::size_t place = hash >> (64 - std::countr_zero(table_.size()));; ++place) {
    std::uint32_t& entry = table_[place & (table_.size() - 1)];
    if (entry == kNone || std::ranges::equal(words(entry), words(state))) return entry;
  }
}

bool StateSet::add(std::uint32_t from, std::span<const Fact> changes) {
  if (2 * std::size_t{size_} > table_.size()) {
    table_.assign(2 * table_.size(), kNone);
    for (std::uint32_t state = 0; state < size_; ++state) bucket(state) = state;
  }
  words_.resize((size_ + 1) * width_);
  std::ranges::copy(words(from), &words_[size_ * width_]);
  write_last(changes);
  std::uint32_t& entry = bucket(size_);
  if (entry != kNone) return false;
  entry = size_++;
  return true;
}

void StateSet::unpack(std::uint32_t state, std::vector<Fact>& facts) const {
  facts.resize(fields_.size());
  for (Variable variable = 0; variable < fields_.size(); ++variable) {
    const Field& field = fields_[variable];
    facts[variable] = formula_.first_fact(variable) + (words(state)[field.word] >> field.shift & field.mask);
  }
}

}  // namespace interlock::planner
