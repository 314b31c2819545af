#include <gtest/gtest.h>

#include <map>

#include "region/region.hpp"
#include "region/resource.hpp"
#include "tests/region/libfa.hpp"
#include "tests/region/random_pattern.hpp"

namespace interlock::region {
namespace {

Relation relate_patterns(std::string_view a, std::string_view b) {
  return relate(Region::from_pattern(a), Region::from_pattern(b));
}

// libfa's `.` leaves out the newline.
libfa::Language libfa_language(const std::string& pattern) {
  std::string spelt;
  for (const char c : pattern) spelt += c == '.' && !spelt.ends_with('\\') ? "(.|\n)" : std::string(1, c);
  return libfa::compile(spelt);
}

TEST(Relation, AgreesWithLibfaOnRandomPatterns) {
  std::mt19937 random(1);
  std::map<Relation, int> seen;
  for (int round = 0; round < 4000; ++round) {
    const std::string x = random_pattern(random, round % 4);
    const std::string y = random_pattern(random, round / 4 % 4);
    SCOPED_TRACE(fmt::format("{} and {}", x, y));
    const Region a = Region::from_pattern(x);
    const Region b = Region::from_pattern(y);
    const Relation expected = libfa::relate(libfa_language(x), libfa_language(y));
    ASSERT_EQ(relate(a, b), expected);
    ASSERT_EQ(includes(a, b), expected == Relation::contains || expected == Relation::equal);
    const auto name = common_name(a, b);
    ASSERT_EQ(name.has_value(), expected != Relation::disjoint);
    ASSERT_TRUE(!name || (a.contains(*name) && b.contains(*name)));
    ++seen[expected];
  }
  ASSERT_EQ(seen.size(), 5);
  for (const auto& [relation, count] : seen) EXPECT_GT(count, 30) << name_of(relation);
}

TEST(Relation, IsDecidedOnLanguages) {
  EXPECT_EQ(relate_patterns(R"(dc1\.pod3\..*)", R"(dc1\..*)"), Relation::inside);
  EXPECT_EQ(relate_patterns(R"(dc1\..*)", R"(dc10\..*)"), Relation::disjoint);
  EXPECT_EQ(relate_patterns(".*pod1.*", ".*pod2.*"), Relation::overlaps);
  EXPECT_EQ(relate_patterns("sw1|sw2|sw3", "s{1}w[1-3]"), Relation::equal);
  EXPECT_EQ(relate_patterns("é|[^é]", "."), Relation::equal);
}

TEST(Relation, KeepsResourcesOutOfPatterns) {
  const Region all = Region::from_pattern(".*");
  const Region pool = Region::from_names({resource_name("pool")});
  const Region both = Region::from_names({resource_name("pool"), "sw1"});
  EXPECT_EQ(relate(all, pool), Relation::disjoint);
  EXPECT_EQ(relate(both, all), Relation::overlaps);
  EXPECT_EQ(relate(pool, both), Relation::inside);
  EXPECT_EQ(common_name(pool, all), std::nullopt);
  EXPECT_FALSE(includes(all, both));
}

TEST(Relation, NamesAByteThatIsNoCharacterAsItself) {
  EXPECT_EQ(common_name(Region::from_pattern("a\x85+"), Region::from_pattern(".*")), "a\x85");
}

TEST(Relation, CoversLists) {
  const Region list = Region::from_names({"zürich", "sw2", "sw1", "sw", "sw2"});
  EXPECT_EQ(relate(list, Region::from_pattern("sw[12]?|z.rich")), Relation::inside);
  EXPECT_EQ(relate(list, Region::from_pattern("sw[12]?|zürich")), Relation::equal);
  EXPECT_EQ(relate(list, Region::from_pattern("sw[12]")), Relation::contains);
  EXPECT_EQ(relate(list, Region::from_names({"sw2", "sw3"})), Relation::overlaps);
  EXPECT_EQ(relate(list, Region::from_names({})), Relation::disjoint);
  EXPECT_EQ(common_name(list, Region::from_pattern("z.*")), "zürich");
}

}  // namespace
}  // namespace interlock::region
