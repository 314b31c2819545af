#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "region/name_index.hpp"
#include "tests/support/errors.hpp"

namespace interlock::region {
namespace {

using ::testing::HasSubstr;

std::string fault_of(std::string_view pattern, const NameIndex& devices = {}) {
  return testing::error_of([&] { read_pattern(pattern, devices); });
}

TEST(Pattern, ReadsPythonsDialect) {
  const std::vector<std::array<const char*, 3>> pattern_yes_no = {
      {R"((?:sw|rtr)\d{2,3})", "rtr123", "sw1"},
      {R"(^core\-\w+$)", "core-zürich_1", "core-a.b"},
      {"^a$|^b$", "b", "ab"},
      {R"(\A(?P<pod>p\d+?)\Z)", "p12", "p"},
      {"z.rich", "zürich", "zuerich"},
      {"[α-ω]{2}", "λμ", "λ"},
      {R"([^\d.]+)", "東京", "a1"},
      {"[]a-]+", "]-a", "b"},
      {"a{,2}b{x}", "aab{x}", "aaab{x}"},
      {R"(\x41\u00fc\ \S)", "Aü x", "Aü  "},
      {R"((a\$))", "a$", "a"},
      {R"(a\$)", "a$", "a"},
      {"(a)|(b)", "a", "a)"},
      {"sw1", "sw1", "sw10"},
  };
  for (const auto& [pattern, yes, no] : pattern_yes_no) {
    EXPECT_TRUE(Region::from_pattern(pattern).contains(yes)) << pattern;
    EXPECT_FALSE(Region::from_pattern(pattern).contains(no)) << pattern;
  }
}

TEST(Pattern, PointsAtItsFault) {
  EXPECT_EQ(fault_of("dc1(pod"), "pattern:1:4: this ( is never closed\n  dc1(pod\n     ^");
  const std::vector<std::pair<std::string, const char*>> faults = {
      {"a)", "closes no group"},
      {"[a", "never closed"},
      {"[z-a]", "runs backwards"},
      {R"([\d-z])", "one character at each end"},
      {R"([^\s\S])", "matches no character"},
      {"a\\", "ends in a backslash"},
      {R"((a)\1)", "back-references"},
      {R"(a\b)", "escape is not supported"},
      {R"(\x4)", "hexadecimal"},
      {"(?!a).*", "look-ahead"},
      {"(?i)a", "flags"},
      {"a{3,2}", "above the greatest"},
      {"a{99999999999}", "at most 1000"},
      {"a+*", "cannot follow a repeat"},
      {"a^b", "must come first"},
      {"(a$)+", "must come last"},
      {"[[:digit:]]", "POSIX"},
      {std::string(5000, '('), "nest at most"},
  };
  for (const auto& [pattern, cause] : faults) EXPECT_THAT(fault_of(pattern), HasSubstr(cause));
}

TEST(Pattern, IsRefusedIfItWouldExplode) {
  for (const char* pattern :
       {"(a|b)*a(a|b){40}", ".*a.{30}", "((a{1000}){1000}){1000}", "(((){999}){999}){999}"}) {
    EXPECT_THAT(fault_of(pattern), HasSubstr("too large an automaton")) << pattern;
  }
}

TEST(Pattern, MayHaveThousandsOfAlternatives) {
  std::string names = "x", prefixes = "x", infixes = "x";
  for (int i = 0; i < 5000; ++i) {
    names += fmt::format(R"(|dc1\.sw\-{})", i);
    prefixes += fmt::format(R"(|rack{}\..*)", i);
    if (i < 100) infixes += fmt::format("|.*-{}-.*", i);
  }
  EXPECT_TRUE(Region::from_pattern(names).contains("dc1.sw-4999"));
  EXPECT_TRUE(Region::from_pattern(prefixes).contains("rack4999.a"));
  EXPECT_TRUE(Region::from_pattern(infixes).contains("a-100-99-b"));
}

TEST(Pattern, IsRefusedIfAGlobWouldSelectOthers) {
  NameIndex devices;
  for (const char* name : {"dc1.pod3.sw1", "dc1.pod4.sw1", "spine1"}) devices.insert(name);
  EXPECT_EQ(fault_of("dc1.pod3.*", devices), "no error");
  devices.insert("dc1.pod30.sw1");
  EXPECT_EQ(fault_of("dc1.pod3.*", devices),
            "the pattern dc1.pod3.* is ambiguous: it selects other devices as a shell glob than as a regular "
            "expression\n"
            "  for the glob (1 selected), write dc1\\.pod3\\..*\n"
            "  for the regular expression (2 selected, including dc1.pod30.sw1), write (?:dc1.pod3.*)");
  EXPECT_THAT(fault_of("spine*", devices), HasSubstr("write spine.*"));
  EXPECT_THAT(fault_of("*.sw1", devices), HasSubstr(R"(For this shell glob, write .*\.sw1)"));
  for (const char* pattern : {"spine.*", ".*", R"(dc1\.pod3\..*)", "(?:dc1.pod3.*)", "dc1.pod3.sw1"}) {
    EXPECT_EQ(fault_of(pattern, devices), "no error");
  }
}

}  // namespace
}  // namespace interlock::region
