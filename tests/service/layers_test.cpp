#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "service/fastmap/layers.hpp"
#include "tests/tree/model.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

constexpr auto kBox = R"(
  container box {
    leaf-list order { type string; ordered-by user; }
    list item {
      key name;
      leaf name { type string; }
      leaf value { type uint8; }
      choice kind { leaf left { type uint8; } container right { leaf deep { type uint8; } } }
      list part { key name; ordered-by user; leaf name { type string; } leaf value { type uint8; } }
    }
  })";

class LayersProperty : public testing::Test {
 protected:
  int pick(int count) { return static_cast<int>(random_() % count); }

  tree::Route random_route() {
    const std::string item = fmt::format("/box/item[name={}]", pick(4));
    const std::string part = fmt::format("{}/part[name={}]", item, pick(3));
    const std::array paths = {item,
                              part,
                              item + "/value",
                              item + "/left",
                              item + "/right/deep",
                              part + "/value",
                              fmt::format("/box/order[.={}]", pick(5))};
    tree::Route route = tree::parse_route({.shape = &model_.root}, paths[pick(paths.size())]);
    if (route.back().shape->kind == tree::Shape::Kind::leaf)
      route.back() = make_leaf(*route.back().shape, std::to_string(pick(2)));
    return route;
  }

  Edit random_edit(int size, bool removes) {
    Edit edit(model_.root);
    for (int i = 0; i < size; ++i) {
      const tree::Route route = random_route();
      Edit one(model_.root);
      if (removes && pick(4) == 0) one.remove(route, pick(2) == 0);
      if (one.empty() || one.removals[0].replaces) open(one.writes, route);
      const bool moves =
          removes && route.back().shape->user_ordered && !one.writes.children.empty() && pick(2) == 0;
      if (moves) one.placements.push_back({route, pick(2) == 0 ? "first" : "last"});
      edit.add(one);
    }
    return edit;
  }

  // Changes nothing if there is a conflict.
  static bool deploy(Layers& layers, Edit& held, const Edit& output) {
    Layers next = layers;
    tree::Node memory = next.data;
    next.release(held, memory);
    try {
      next.claim(output, memory, &held);
    } catch (const Clash&) {
      return false;
    }
    layers = next;
    held = output;
    return true;
  }

  // Goes through the text that the store would hold.
  Layers restarted(const Layers& layers, std::vector<Edit>& outputs) const {
    Layers loaded(model_.root);
    loaded.data = model_.parse(to_json(layers.data));
    for (Edit& output : outputs) loaded.count(output = Edit::from_text(output.to_text(), loaded.data));
    const tree::Node beneath = layers.beneath({});
    loaded.derive_base({}, model_.parse(beneath.shape == nullptr ? "{}" : to_json(beneath)));
    return loaded;
  }

  tree::Model model_{kBox};
  std::mt19937 random_{7};
};

TEST_F(LayersProperty, RemovingEveryServiceRestoresTheFirstConfigurationAndRedeployingChangesNothing) {
  int deployed = 0;
  for (int round = 0; round < 300; ++round) {
    Layers layers(model_.root);
    layers.change(random_edit(12, false));
    const std::string first = to_json(layers.data);
    std::vector<Edit> outputs(4, Edit(model_.root));
    for (int step = 0; step < 20; ++step) {
      deployed += static_cast<int>(deploy(layers, outputs[pick(4)], random_edit(pick(5), true)));
      const std::string settled = to_json(layers.data);
      if (round % 2 == 1 && pick(5) == 0) layers = restarted(layers, outputs);
      Edit& again = outputs[pick(4)];
      ASSERT_TRUE(deploy(layers, again, Edit(again)));
      ASSERT_EQ(to_json(layers.data), settled) << round << " " << again.to_text();
    }
    std::ranges::shuffle(outputs, random_);
    for (Edit& output : outputs) ASSERT_TRUE(deploy(layers, output, Edit(model_.root)));
    ASSERT_EQ(to_json(layers.data), first) << round;
    ASSERT_TRUE(layers.written.children.empty() && layers.cleared.children.empty() &&
                layers.deleted.children.empty());
  }
  EXPECT_GT(deployed, 3000);
}

}  // namespace
}  // namespace interlock::service
