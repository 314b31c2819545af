#include "base/process.hpp"

#include <gtest/gtest.h>

#include "tests/support/errors.hpp"

namespace interlock {
namespace {

using namespace std::chrono_literals;

TEST(Process, PassesMoreThanAPipeHoldsBothWays) {
  const std::string input(1 << 20, 'x');
  const Finished finished = run_process({.arguments = {"cat"}}, input, 60s);
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.output, input);
}

TEST(Process, ReportsStatusErrorsAndEnvironment) {
  const Launch launch = {.arguments = {"sh", "-c", "echo $A >&2; exit 3"}, .environment = {{{"A", "b c"}}}};
  const Finished finished = run_process(launch, "", 60s);
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.errors, "b c\n");
}

TEST(Process, HasNoStatusAfterATimeout) {
  EXPECT_EQ(run_process({.arguments = {"sleep", "60"}}, "", 20ms).status, std::nullopt);
}

TEST(Process, NamesAProgramThatIsMissing) {
  EXPECT_EQ(testing::error_of([] { run_process({.arguments = {"no-such-program"}}, "", 1s); }),
            "cannot start no-such-program: No such file or directory");
}

}  // namespace
}  // namespace interlock
