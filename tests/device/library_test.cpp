#include "device/library.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/errors.hpp"

namespace interlock::device {
namespace {

std::string fault_in(const std::string& text) {
  const Library library(Library::Files{{"functions/mine.yaml", text}});
  EXPECT_EQ(library.function("f_drain").undo, "undrain");
  return testing::error_of([&] { library.function("mine"); });
}

TEST(Library, ReadsAFunctionsFile) {
  const Library library(Library::Files{{"functions/f_reboot.yml",
                                        "kind: undo-with\nundo: f_push\ntimeout: 1.5\nsets: {booted: true}\n"
                                        "reconnect: {deadline: 60, probe: uptime}\nrun: {linux: reboot}"}});
  const Function& function = library.function("reboot");
  EXPECT_EQ(function.kind, rollback::Kind::undo_with);
  EXPECT_EQ(function.undo, "push");
  EXPECT_EQ(function.timeout, Duration(1500));
  EXPECT_EQ(function.sets.text(), R"({"booted":true})");
  EXPECT_EQ(function.reconnect->probe, "uptime");
  EXPECT_EQ(function.run["linux"], "reboot");
}

TEST(Library, AFileRefinesABuiltInFunction) {
  const Library library(Library::Files{{"functions/drain.yaml", "timeout: 5"}});
  EXPECT_EQ(library.function("drain").timeout, Duration(5000));
  EXPECT_EQ(library.function("drain").sets.text(), R"({"drained":true})");
  EXPECT_NE(library.digest(), Library(Library::Files()).digest());
}

TEST(Library, AFaultyFileFailsOnlyItsOwnFunction) {
  EXPECT_THAT(fault_in("run: {}"), ::testing::StartsWith("functions/mine.yaml: `kind` is missing"));
  EXPECT_EQ(fault_in("kind: prepare"),
            "functions/mine.yaml: `undo` must name the function that undoes this one");
  EXPECT_EQ(fault_in("kind: prepare\nundo: other"),
            "functions/mine.yaml: `undo` names f_other, which is not defined");
  EXPECT_EQ(fault_in("kind: test\nsets: {a: 1}"),
            "functions/mine.yaml: a test only reads, so it has no `sets`");
  EXPECT_THAT(fault_in("kind: test\ntimout: 3"), ::testing::HasSubstr("unknown field `timout`"));
  EXPECT_THAT(fault_in("kind: [test"), ::testing::StartsWith("functions/mine.yaml:"));
}

}  // namespace
}  // namespace interlock::device
