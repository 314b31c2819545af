#include "atlas/grouping.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace interlock::atlas {
namespace {

using testing::ElementsAre;

std::vector<Member> counted(std::vector<std::string>& names) {
  std::ranges::sort(names, counts_before);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<Member> members;
  members.reserve(names.size());
  for (const std::string& name : names) members.push_back({static_cast<NameId>(members.size()), name});
  return members;
}

std::vector<std::string> labels_of(std::vector<std::string> names) {
  const std::vector<Member> members = counted(names);
  std::vector<std::string> labels;
  for (const Group& group : split(members)) labels.push_back(group.label);
  return labels;
}

std::vector<std::string> numbered(std::initializer_list<const char*> forms, int count) {
  std::vector<std::string> names;
  for (const char* form : forms) {
    for (int number = 1; number <= count; ++number) names.push_back(fmt::format(fmt::runtime(form), number));
  }
  return names;
}

// Returns how many levels lie below.
int check_all_the_way_down(std::span<const Member> members) {
  const std::vector<Group> groups = split(members);
  EXPECT_THAT(groups.size(), testing::AllOf(testing::Ge(2), testing::Le(kMostGroups)));
  if (groups.size() < 2) return 0;
  int depth = 0;
  const Member* next = members.data();
  for (const Group& group : groups) {
    EXPECT_EQ(group.members.data(), std::exchange(next, next + group.members.size()));
    if (group.members.size() > 1) depth = std::max(depth, check_all_the_way_down(group.members));
  }
  EXPECT_EQ(next, members.data() + members.size());
  return depth + 1;
}

TEST(Grouping, ShowsAFewDevicesThemselvesInCountingOrder) {
  EXPECT_THAT(labels_of({"sw10", "sw2", "sw1.b", "sw", "r9"}),
              ElementsAre("r9", "sw", "sw1.b", "sw2", "sw10"));
}

TEST(Grouping, CutsAtTheFirstPartThatDiffers) {
  EXPECT_THAT(labels_of(numbered({"dc1.pod1.sw{}", "dc1.pod10.sw{}", "dc1.pod2.sw{}"}, 60)),
              ElementsAre("dc1.pod1", "dc1.pod2", "dc1.pod10"));
}

TEST(Grouping, FallsBackOnWordsAndThenOnRanges) {
  EXPECT_THAT(labels_of(numbered({"leaf{}.example", "spine{}.example"}, 100)), ElementsAre("leaf", "spine"));
  EXPECT_THAT(labels_of(numbered({"r{}"}, 201)), ElementsAre("r1 … r100", "r101 … r200", "r201"));
}

TEST(Grouping, ReachesEachOfAnyNamesInAFewBoundedSteps) {
  for (const std::string_view letters :
       {"ab01.", "0123456789", "abcdefghijklmnopqrstuvwxyz019-", "a._9\xC3"}) {
    std::mt19937 random(letters.size());
    std::vector<std::string> names(5000);
    for (std::string& name : names) {
      for (std::size_t left = 1 + random() % 9; left > 0; --left) name += letters[random() % letters.size()];
    }
    EXPECT_LE(check_all_the_way_down(counted(names)), 6) << letters;
  }
}

}  // namespace
}  // namespace interlock::atlas
