#include "network/draft.hpp"

#include <gtest/gtest.h>

#include "network/link.hpp"
#include "tests/support/errors.hpp"

namespace interlock::network {
namespace {

using Kind = Change::Kind;
using Names = std::vector<std::string>;

class DraftTest : public ::testing::Test {
 protected:
  DraftTest() {
    inventory.put(Subject::device, "a", Record());
    inventory.put(Subject::device, "c", Record());
    inventory.put(Subject::link, a_to_c.key(), Record());
  }

  std::string apply(Change change) {
    return testing::error_of([&] { draft.apply(change); });
  }

  const Link a_to_c = {"a", "1", "c", "2"};
  const region::Region all = region::Region::from_pattern(".*");
  Inventory inventory;
  Draft draft{inventory};
};

TEST_F(DraftTest, HidesItsWritesUntilItCommits) {
  apply({Kind::add, Subject::device, "b"});
  apply({Kind::remove, Subject::link, a_to_c.key()});
  apply({Kind::remove, Subject::device, "c"});
  apply({Kind::add, Subject::link, Link{"b", "", "a", ""}.key()});
  EXPECT_EQ(draft.devices(all), (Names{"a", "b"}));
  EXPECT_EQ(Draft(inventory).devices(all), (Names{"a", "c"}));
  draft.commit_to(inventory);
  EXPECT_EQ(Draft(inventory).devices(all), (Names{"a", "b"}));
  EXPECT_EQ(Draft(inventory).links_at("a"), (Names{Link{"b", "", "a", ""}.key()}));
}

TEST_F(DraftTest, ALinkIsInARegionWhenBothEndsAre) {
  EXPECT_EQ(draft.links_within(Names{"a", "c"}), Names{a_to_c.key()});
  EXPECT_EQ(draft.links_within(Names{"a"}), Names());
}

TEST_F(DraftTest, RefusesWhatDoesNotFit) {
  EXPECT_EQ(apply({Kind::add, Subject::device, "a"}), "device a already exists");
  EXPECT_EQ(apply({Kind::add, Subject::device, "a\nb"}),
            R"("a\nb" cannot name a device: a name has 1 to 1024 bytes and no control characters)");
  EXPECT_EQ(apply({Kind::update, Subject::device, "b"}), "there is no device b");
  EXPECT_EQ(apply({Kind::remove, Subject::device, "a"}), "device a cannot be removed while it has links");
  EXPECT_EQ(apply({Kind::add, Subject::link, a_to_c.reversed().key()}), "link c:2 -- a:1 already exists");
  EXPECT_EQ(apply({Kind::add, Subject::link, Link{"a", "", "b", ""}.key()}),
            "link a -- b: there is no device b");
}

}  // namespace
}  // namespace interlock::network
