#include "region/name_index.hpp"

#include <gtest/gtest.h>

#include <set>

#include "tests/region/random_pattern.hpp"

namespace interlock::region {
namespace {

// With wide characters, and bytes that are pieces of them.
std::string random_name(std::mt19937& random) {
  constexpr std::array kPieces = {"a", "b", "c", ".", "a", "b", "é", "東", "\xC3", "\xA9"};
  std::string name;
  for (auto length = random() % 7; length > 0; --length) name += kPieces[random() % kPieces.size()];
  return name;
}

TEST(NameIndex, MatchesAsAScanDoesWhileNamesComeAndGo) {
  std::mt19937 random(2);
  NameIndex index;
  std::set<std::string> model;
  for (int round = 0; round < 400; ++round) {
    for (int change = 0; change < 40; ++change) {
      const std::string name = random_name(random);
      if (random() % 3 == 0) {
        index.erase(name);
        model.erase(name);
      } else {
        ASSERT_EQ(index.name(index.insert(name)), name);
        model.insert(name);
      }
    }
    const Region region = round % 10 == 0 ? Region::from_names({random_name(random), random_name(random)})
                                          : Region::from_pattern(random_pattern(random, 3));
    std::vector<std::string> expected, found;
    for (const std::string& name : model) {
      if (region.contains(name)) expected.push_back(name);
    }
    for (const NameId id : index.match(region)) found.push_back(index.name(id));
    ASSERT_EQ(found, expected) << region.label();
    ASSERT_EQ(index.size(), model.size());
  }
}

TEST(NameIndex, SearchesForwardIfAPatternExplodesBackward) {
  NameIndex index;
  const std::string start(30, 'x');
  for (int i = 0; i < 1000; ++i) index.insert(fmt::format("{:03}{}{}", i, start, i % 2));
  const Region region = Region::from_pattern(".{33}1.*");
  EXPECT_EQ(region.automaton(Direction::backward), nullptr);
  EXPECT_EQ(index.match(region).size(), 500);
}

TEST(NameIndex, ReusesNoMatchAfterAChange) {
  NameIndex index;
  for (int i = 0; i < 1000; ++i) index.insert(std::to_string(i));
  const Region region = Region::from_pattern(".*77.*");
  EXPECT_EQ(index.match(region).size(), 19);
  EXPECT_EQ(index.match(region).size(), 19);
  index.insert("7777");
  EXPECT_EQ(index.match(region).size(), 20);
  index.erase("77");
  EXPECT_EQ(index.match(region).size(), 19);
}

}  // namespace
}  // namespace interlock::region
