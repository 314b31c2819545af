#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "client/client.hpp"
#include "interlock/interlock.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace interlock {
namespace {

using Values = std::map<std::string, Value>;

class PublicApi : public ::testing::Test {
 protected:
  PublicApi() {
    Task task(space.root(), options);
    Network all = task.network(".*", {.create = true});
    all.add_device("a", {{"role", "spine"}});
    all.add_device("b");
    all.add_link({"a", "1", "b", "2"});
    task.commit();
  }

  ~PublicApi() override { server().post("/stop", Value::object()); }

  client::Client server() { return client::Client::connect({space}, options.program); }

  testing::ScratchFolder folder;
  const workspace::Workspace space = workspace::Workspace::create(folder / "network", true);
  const TaskOptions options = {.program = own_program().parent_path() / "interlock"};
};

TEST_F(PublicApi, ReadsWritesAppliesAndCommits) {
  Task task(space.root(), options);
  Network all = task.network_of({"a", "b"});
  Network spines = task.network(".*", {.where = {{"role", "spine"}}});
  task.declare({all}, {spines});
  EXPECT_EQ(spines.devices(), std::vector<std::string>{"a"});
  all.set("mtu", 1500);
  all.set_each("mtu", {{"b", 9000}});
  all.set_links("speed", "10G");
  all.set_each_link("speed", {{{"a", "1", "b", "2"}, "100G"}});
  EXPECT_EQ(all.apply("push").at("b"), "changed");
  all.rename_device("b", "c");
  EXPECT_EQ(task.commit()["state"], "committed");

  Task next(space.root(), options);
  Network seen = next.network(".*", {.snapshot = true});
  EXPECT_EQ(seen.get("mtu"), (Values{{"a", 1500}, {"c", 9000}}));
  EXPECT_EQ(seen.get_links("speed").at({"a", "1", "c", "2"}), "100G");
  EXPECT_EQ(server().get("/sim/b")["attributes"]["mtu"], 9000);
}

TEST_F(PublicApi, ATaskThatIsDroppedIsAborted) {
  std::int64_t id = 0;
  {
    Task task(space.root(), options);
    task.network("a").remove_device("a");
    id = task.id();
  }
  EXPECT_EQ(server().get(client::task_path(id))["state"], "aborted");
  EXPECT_EQ(server().get("/status")["links"], 1);
}

TEST_F(PublicApi, AFailedWriteHoldsTheTask) {
  server().post("/sim/a/faults", {{"function", "drain"}});
  Task task(space.root(), options);
  EXPECT_THAT(testing::error_of([&] { task.network("a").apply("drain"); }),
              ::testing::HasSubstr("drain failed"));
  EXPECT_THAT(testing::error_of([&] { task.commit(); }), ::testing::StartsWith("task 2 is held"));
}

}  // namespace
}  // namespace interlock
