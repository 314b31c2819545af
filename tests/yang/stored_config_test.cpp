#include "yang/stored_config.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "tests/support/errors.hpp"
#include "tests/yang/model.hpp"
#include "yang/catalog.hpp"

namespace interlock::yang {
namespace {

using testing::error_of;
using ::testing::HasSubstr;
using ::testing::Not;
constexpr auto kMerge = StoredEdit::Operation::merge;
constexpr auto kReplace = StoredEdit::Operation::replace;
constexpr auto kRemove = StoredEdit::Operation::remove;

class YangWorkspace : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_ / "yang" / "vendor"); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string apply(StoredEdit::Operation operation, std::string_view path, const Json& data = {}) {
    stored_ = StoredEdit(operation, Location(model(), path), data, "the data", vault_).applied_to(stored_);
    return to_text(get("/box"));
  }

  Json get(std::string_view path) const { return read_stored(stored_, Location(model(), path), false); }

  Path folder_ =
      std::filesystem::temp_directory_path() /
      fmt::format("yang-{}-{}", ::getpid(), ::testing::UnitTest::GetInstance()->current_test_info()->name());
  Vault vault_{folder_};
  std::string stored_ = "{}";
};

TEST_F(YangWorkspace, MergesReplacesAndDeletesAtAPath) {
  EXPECT_EQ(apply(kMerge, "/box:box/rule[name='a/b]']/action", "x"),
            R"({"rule":[{"action":"x","name":"a/b]"}]})");
  apply(kReplace, "/box/rule", R"([{"name": "z", "action": "x"}, {"name": "y"}])"_json);
  EXPECT_EQ(apply(kReplace, "box/rule[name=z]", Json::object()), R"({"rule":[{"name":"z"},{"name":"y"}]})");
  EXPECT_EQ(apply(kRemove, "/box/rule[name=\"z\"]/"), R"({"rule":[{"name":"y"}]})");
  EXPECT_EQ(apply(kRemove, "/box/port[id=1][slot=a]/up"), R"({"rule":[{"name":"y"}]})");
  EXPECT_EQ(apply(kRemove, "/box/rule"), "null");
}

TEST_F(YangWorkspace, ReplacingAtTheTopKeepsOtherTopLevelNodes) {
  apply(kMerge, "/", R"({"box": {"name": "x"}, "snmp": {"community": {"name": "c", "access": "ro"}}})");
  EXPECT_EQ(apply(kReplace, "/", "<box><mtu>100</mtu></box>"), R"({"mtu":100})");
  EXPECT_EQ(get("/snmp/community").size(), 1);
  EXPECT_EQ(error_of([&] { apply(kReplace, "/snmp", "<box><mtu>100</mtu></box>"); }),
            "the data has nodes outside /box:snmp");
}

TEST_F(YangWorkspace, PointsAtTheFaultInAPath) {
  EXPECT_THAT(error_of([&] { get("/box/prot"); }),
              HasSubstr("path:1:6: /box:box has no configuration node named \"prot\""));
  EXPECT_THAT(error_of([&] { get("/box/port[id=1]/up"); }), HasSubstr("an entry of port needs all its keys"));
  EXPECT_THAT(error_of([&] { apply(kMerge, "/box/rule[name=a]", {{"name", "b"}}); }),
              HasSubstr("names one entry and the data another"));
}

TEST_F(YangWorkspace, KeepsSecretsOutOfTheTree) {
  apply(kMerge, "/", R"({"box": {"password": "hunter2"}, "snmp": {"community": {"name": "hunter3"}}})");
  EXPECT_THAT(stored_, Not(HasSubstr("hunter")));
  EXPECT_EQ(Vault(folder_).open(get("/box/password").get<std::string>()), "hunter2");
  EXPECT_EQ(get("/box/password"), vault_.keep("hunter2"));
  EXPECT_THAT(error_of([&] { Vault(folder_ / "other").open(vault_.keep("")); }),
              HasSubstr("not made with this"));
  EXPECT_EQ(apply(kReplace, "/box", {{"mtu", "secret:env:MTU"}}), R"({"mtu":"secret:env:MTU"})");
}

TEST_F(YangWorkspace, CompilesTheFolderAgainWhenItChanges) {
  write_file(folder_ / "yang" / "box.yang", kModules.at("box"));
  const auto first = workspace_schema(folder_);
  EXPECT_EQ(workspace_schema(folder_), first);
  write_file(folder_ / "yang" / "vendor" / "optics.yang", kModules.at("optics"));
  EXPECT_NE(workspace_schema(folder_)->root().find("box")->find("port")->find("wavelength"), nullptr);
}

TEST_F(YangWorkspace, LeavesOutFaultyModulesAndAsksADeviceOnce) {
  int asked = 0;
  const Schema::Source fetch = [&](const std::string& name, const std::string& revision) {
    ++asked;
    if (name == "astray")
      return std::optional<std::string>(
          "module astray { namespace u:a; prefix a; leaf x { type leafref { path /a:y; } } }");
    return name == "broken" ? "module broken {" : module_text(name, revision);
  };
  const std::vector<Module> modules = {{"astray"}, {"box"}, {"broken"}, {"missing"}, {"optics"}};
  const auto schema = device_schema(folder_, "kind", modules, fetch);
  EXPECT_THAT(schema->faults(), ::testing::ElementsAre(::testing::Key("astray"), ::testing::Key("broken"),
                                                       ::testing::Key("missing")));
  EXPECT_EQ(asked, 5);

  std::filesystem::copy(folder_ / ".interlock" / "yang" / "kind.json",
                        folder_ / ".interlock" / "yang" / "later.json");
  EXPECT_NE(kept_schema(folder_, "later")->root().find("box")->find("port")->find("wavelength"), nullptr);
  EXPECT_EQ(kept_schema(folder_, "other"), nullptr);
}

}  // namespace
}  // namespace interlock::yang
