#include "region/product.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/error.hpp"

namespace interlock::region {
namespace {

// A breadth-first search of the pairs of states that some text leads to.
class Product {
 public:
  Product(const Automaton& a, const Automaton& b) : a_(a), b_(b) {
    constexpr std::size_t kMaxDensePairs = std::size_t{1} << 22;
    if (a.size() * b.size() <= kMaxDensePairs) dense_.resize(a.size() * b.size() / 64 + 1);
    pairs_.reserve(48);
    reach({});
  }

  // Looks at one more pair, if there is one.
  bool advance() {
    if (next_ == pairs_.size()) return false;
    if (next_ > kMaxProductStates + a_.size() + b_.size())
      reject("the patterns are too intricate to compare");
    const Pair pair = pairs_[next_];
    const bool in_a = a_.accepting(pair.a);
    const bool in_b = b_.accepting(pair.b);
    if (in_a || in_b) (!in_b ? venn.only_a : !in_a ? venn.only_b : venn.both) = true;
    follow(a_.edges(pair.a), b_.edges(pair.b));
    ++next_;
    return true;
  }

  // A text that leads to the pair last looked at.
  std::string text() const {
    std::u32string characters;
    for (std::size_t i = next_ - 1; i != 0; i = pairs_[i].parent) characters += readable(pairs_[i].range);
    std::string text;
    std::ranges::reverse(characters);
    for (const char32_t character : characters) append_character(text, character);
    return text;
  }

  Venn venn;

 private:
  struct Pair {
    Automaton::State a = 0, b = 0;
    std::uint32_t parent = 0;
    Range range;  // What leads here from the parent.
  };

  static char32_t readable(Range range) {
    for (const Range liked : {Range{'a', 'z'}, {'0', '9'}, {'A', 'Z'}, {'!', '~'}, {0xC0, 0xD7FF}}) {
      if (range.low <= liked.high && liked.low <= range.high) return std::max(range.low, liked.low);
    }
    return range.high;
  }

  // A character that only one side can read proves a name on that side alone, since no edge is a dead end.
  void follow(std::span<const Automaton::Edge> a, std::span<const Automaton::Edge> b) {
    const auto width = [](Range range) { return range.high - range.low + 1; };
    char32_t shared = 0, of_a = 0, of_b = 0;
    auto x = a.begin();
    auto y = b.begin();
    while (x != a.end() && y != b.end()) {
      const Range common = {std::max(x->range.low, y->range.low), std::min(x->range.high, y->range.high)};
      if (common.low <= common.high) {
        shared += width(common);
        reach({x->target, y->target, next_, common});
      }
      if (x->range.high == common.high) of_a += width((x++)->range);
      if (y->range.high == common.high) of_b += width((y++)->range);
    }
    venn.only_a |= x != a.end() || of_a > shared;
    venn.only_b |= y != b.end() || of_b > shared;
  }

  void reach(const Pair& pair) {
    const std::size_t key = pair.a * b_.size() + pair.b;
    if (dense_.empty()) {
      if (!sparse_.insert(key).second) return;
    } else {
      const std::uint64_t bit = std::uint64_t{1} << key % 64;
      if ((dense_[key / 64] & bit) != 0) return;
      dense_[key / 64] |= bit;
    }
    pairs_.push_back(pair);
  }

  const Automaton& a_;
  const Automaton& b_;
  std::vector<Pair> pairs_;
  std::uint32_t next_ = 0;
  std::vector<std::uint64_t> dense_;  // The pairs seen, as bits if there can be few.
  std::unordered_set<std::size_t> sparse_;
};

}  // namespace

Venn compare(const Automaton& a, const Automaton& b) {
  Product product(a, b);
  const Venn& venn = product.venn;
  while (!(venn.only_a && venn.both && venn.only_b) && product.advance()) {
  }
  return venn;
}

std::optional<std::string> shortest_common(const Automaton& a, const Automaton& b) {
  Product product(a, b);
  while (product.advance()) {
    if (product.venn.both) return product.text();
  }
  return std::nullopt;
}

}  // namespace interlock::region
