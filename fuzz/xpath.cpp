// XPath, parsed and then evaluated on a small tree.
#include "interlock/error.hpp"
#include "tests/tree/model.hpp"
#include "tree/evaluate.hpp"
#include "xpath/reach.hpp"

namespace {

constexpr auto kModule = R"(
  identity animal; identity dog { base animal; }
  container top {
    leaf a { type string; }
    list b { key k; leaf k { type uint8; } leaf-list c { type string; ordered-by user; } }
    list d { key "k a"; leaf k { type string; } leaf a { type string; } leaf c { type leafref { path ../../b/k; } } }
  }
  container typed {
    leaf pet { type identityref { base animal; } default dog; }
    leaf level { type enumeration { enum low; } default low; }
    leaf flags { type bits { bit x; bit y; } default y; }
  })";

constexpr auto kData =
    R"({"top": {"a": "é", "b": [{"k": 2, "c": ["x"]}], "d": [{"k": "1", "a": "x", "c": 2}]}})";

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace interlock;
  static const tree::Model kModel(kModule);
  static const tree::Cursor kRoot(kModel.parse(kData));
  try {
    const xpath::Expression expression(std::string(data, size), "fuzz");
    reach_of(expression);
    to_string(tree::evaluate(expression, {kRoot}));
  } catch (const Error&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
