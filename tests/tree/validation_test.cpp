#include "tree/validation.hpp"

#include <gtest/gtest.h>
#include <libyang/libyang.h>

#include <random>

#include "interlock/error.hpp"
#include "tests/tree/model.hpp"
#include "tree/route.hpp"

namespace interlock::tree {
namespace {

constexpr auto kRules = R"(
  container top {
    leaf limit { type uint8; default 2; }
    list pool { key name; max-elements 2; leaf name { type string; } leaf size { type uint8; must ". <= ../../limit"; } }
    list user {
      key name;
      unique "pool tag/value";
      must "not(size) or size != deref(pool)/../size";
      leaf name { type string; }
      leaf size { type uint8; }
      leaf pool { type leafref { path "/top/pool/name"; } }
      leaf extra { when "../../limit > 1"; type uint8; }
      container tag { leaf value { type uint8; } }
      container both { presence true; leaf-list pair { type uint8; min-elements 1; } }
      container link {
        presence true;
        leaf speed { when "../../size = 1"; type uint8; mandatory true; }
        choice medium { mandatory true; leaf copper { type uint8; } case fibre { leaf colour { type uint8; } leaf mode { type uint8; mandatory true; } } }
      }
    }
  })";

bool libyang_accepts(const Model& model, const std::string& text) {
  lyd_node* tree = nullptr;
  ly_ctx* context = model.root.children.back()->definition->compiled->module->ctx;
  const LY_ERR result = lyd_parse_data_mem(context, text.c_str(), LYD_JSON, LYD_PARSE_STRICT,
                                           LYD_VALIDATE_NO_STATE | LYD_VALIDATE_PRESENT, &tree);
  lyd_free_all(tree);
  ly_err_clean(context, nullptr);
  return result == LY_SUCCESS;
}

TEST(Validator, AgreesWithLibyangOnEachOfManyChanges) {
  const Model model(kRules);
  Validator validator;
  validator.learn(model.root);
  std::mt19937 random(5);
  const auto number = [&] { return std::to_string(random() % 3); };
  Node valid = {.shape = &model.root};
  int accepted = 0;
  constexpr int kChanges = 10'000;
  for (int i = 0; i < kChanges; ++i) {
    Node changed = valid;
    for (auto edits = 1 + random() % 2; edits > 0; --edits) {
      const std::string pool = "/top/pool[name=" + number() + "]";
      const std::string user = "/top/user[name=" + number() + "]";
      const std::vector<std::string> paths = {"/top/limit",
                                              pool,
                                              pool + "/size",
                                              user,
                                              user + "/size",
                                              user + "/pool",
                                              user + "/extra",
                                              user + "/tag/value",
                                              user + "/both/pair[.=" + number() + "]",
                                              user + "/link",
                                              user + "/link/speed",
                                              user + "/link/colour",
                                              user + "/link/mode"};
      Route route = parse_route(valid, paths[random() % paths.size()]);
      if (route.back().shape->kind == Shape::Kind::leaf)
        route.back() = make_leaf(*route.back().shape, number());
      erase(changed, route);
      if (random() % 4 != 0) open(changed, route);
    }
    std::string fault;
    try {
      validator.check(valid, Cursor(changed));
    } catch (const Error& error) {
      fault = error.what();
    }
    ASSERT_EQ(fault.empty(), libyang_accepts(model, to_json(changed))) << fault << "\n"
                                                                       << to_json(valid) << "\n"
                                                                       << to_json(changed);
    if (fault.empty()) valid = changed;
    accepted += static_cast<int>(fault.empty());
  }
  EXPECT_GT(accepted, kChanges / 5);
  EXPECT_LT(accepted, kChanges * 4 / 5);
}

// A list this long is checked from what was kept of its last version, which may be one that was refused.
TEST(Validator, AgreesWithLibyangOnALongList) {
  const Model model(R"(container top { list item { key id; unique "a b"; max-elements 60;
    leaf id { type uint8; } leaf a { type uint8; } leaf b { type uint8; default 0; } } })");
  Validator validator;
  validator.learn(model.root);
  std::mt19937 random(9);
  Node valid = {.shape = &model.root};
  std::map<std::string, int> faults;
  for (int i = 0; i < 3000; ++i) {
    Node changed = valid;
    const std::array<std::string, 3> ends = {"", "/a", "/b"};
    Route route =
        parse_route(valid, "/top/item[id=" + std::to_string(random() % 70) + "]" + ends.at(random() % 3));
    if (route.size() == 3) route.back() = make_leaf(*route.back().shape, std::to_string(random() % 9));
    erase(changed, route);
    if (random() % 4 != 0) open(changed, route);
    std::string fault;
    try {
      validator.check(valid, Cursor(changed));
      valid = changed;
    } catch (const Error& error) {
      fault = error.what();
    }
    ASSERT_EQ(fault.empty(), libyang_accepts(model, to_json(changed))) << fault << "\n" << to_json(changed);
    ++faults[fault.substr(fault.rfind(' ') + 1)];
  }
  EXPECT_GT(faults["unique"], 20);
  EXPECT_GT(faults["60"], 20);
}

}  // namespace
}  // namespace interlock::tree
