#include <fmt/format.h>
#include <gtest/gtest.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include <random>

#include "interlock/error.hpp"
#include "tests/tree/model.hpp"
#include "tree/evaluate.hpp"

namespace interlock::tree {
namespace {

constexpr auto kTop = R"(
  identity animal; identity dog { base animal; }
  container top {
    leaf a { type string; }
    list b { key "k"; leaf k { type uint8; } leaf a { type string; } leaf-list c { type string; ordered-by user; } }
    list d { key "k a"; leaf k { type string; } leaf a { type string; } leaf c { type leafref { path ../../b/k; } } }
  }
  container typed {
    presence true;
    leaf pet { type identityref { base animal; } default dog; }
    leaf level { type enumeration { enum low { value 4; } } default low; }
    leaf flags { type bits { bit x; bit y; } default y; }
  })";

constexpr auto kData =
    R"({"top": {"a": " é 1  x", "b": [{"k": 10, "c": ["2", "1"]}, {"k": 2, "a": "x", "c": ["x"]}, {"k": 1, "a": "-2.5"}],
                          "d": [{"k": "1", "a": "x", "c": 2}, {"k": "x", "a": "2", "c": 10}]}})";

std::string as_xml(const Cursor& node) {
  if (node.is_text()) return node.text();
  Nodes children;
  node.children(children);
  std::string inside;
  for (const Cursor& child : children) inside += as_xml(child);
  return node.parent() ? fmt::format("<{0}>{1}</{0}>", node.shape().name, inside) : inside;
}

// Fills the holes of random forms: P is nodes, S a step and V any value.
std::string random_expression(char hole, int depth, std::mt19937& random) {
  // clang-format off
  static const std::map<char, std::vector<std::string>> forms = {
      {'S', {"a", "b", "c", "d", "k", "*", "node()", "text()", "ancestor::*", "following::a", "preceding::k", "descendant::c",
             "following-sibling::*", "preceding-sibling::*", "ancestor-or-self::b", "parent::*", "b[k = V]", "d[a = V][k = V]",
             "c[. = V]", "*[V]", "b[V][k = V]", "preceding::*[V]", "ancestor::*[V]", "d[k = V and a = V]"}},
      {'P', {"/top", "//b", "//k", "/top/d", ".", "//c", "/top/S", "//S", "P/S", "(P | P)", "(P)[V]", "P/S/S", "S"}},
      {'V', {"1", "2", "2.5", "'x'", "'1'", "''", "true()", "10", "P", "P", "(V = V)", "(V != V)", "(V < V)", "(V >= V)", "(V + V)",
             "(V * 2)", "(V mod V)", "- V", "(V or V and V)", "count(P)", "sum(P)", "not(V)", "concat(V, V)", "contains(V, V)",
             "starts-with(V, V)", "substring(V, V, V)", "substring-after(V, V)", "substring-before(V, V)", "string-length(V)",
             "translate(V, V, V)", "normalize-space(V)", "round(V)", "floor(V)", "ceiling(V)", "local-name(P)", "(1 div V > 0)",
             "count(//b[position() = last()] | P)"}}};
  // clang-format on
  const auto& choices = forms.at(hole);
  std::string text;
  for (const char c : choices[random() % (depth > 0 ? choices.size() : 6)])
    text += forms.contains(c) ? random_expression(c, depth - 1, random) : std::string(1, c);
  return text;
}

TEST(XPath, AgreesWithLibxml2) {
  const Model model(kTop);
  const Cursor root(model.parse(kData));
  const std::string xml = as_xml(root);
  xmlDoc* document = xmlReadMemory(xml.data(), static_cast<int>(xml.size()), nullptr, "UTF-8", 0);
  xmlXPathContext* context = xmlXPathNewContext(document);
  const Cursor top = select(xpath::Expression("/top", "test"), {root}).at(0);
  std::mt19937 random(3);
  for (int i = 0; i < 20'000; ++i) {
    const std::string nodes = random_expression('P', 3, random);
    const std::string text =
        i % 2 == 0 ? fmt::format("string({})", random_expression('V', 4, random))
                   : fmt::format("concat(count({0}), ({0})[1], ':', ({0})[2], ':', ({0})[last()])", nodes);
    context->node = xmlDocGetRootElement(document);
    xmlXPathObject* theirs = xmlXPathEval(reinterpret_cast<const xmlChar*>(text.c_str()), context);
    ASSERT_NE(theirs, nullptr) << text;
    ASSERT_EQ(to_string(evaluate(xpath::Expression(text, "test"), {top})),
              reinterpret_cast<const char*>(theirs->stringval))
        << text;
    xmlXPathFreeObject(theirs);
  }
  xmlXPathFreeContext(context);
  xmlFreeDoc(document);
}

TEST(XPath, HasTheFunctionsOfYangAndNso) {
  const Model model(kTop);
  Node data = model.parse(kData);
  merge(data, model.parse(R"({"typed": {}})"));
  for (const char* text :
       {"deref(/top/d/c)/../a = 'x'", "derived-from(/typed/pet, 'p:animal')",
        "not(derived-from(/typed/pet, 'dog'))", "derived-from-or-self(/typed/pet, 'm:dog')",
        "/typed/pet = 'p:dog'", "enum-value(/typed/level) = 4", "bit-is-set(/typed/flags, 'y')",
        "re-match('a1', '\\w\\d') and not(re-match('a1b', 'a1'))", "min(//b/k) + max(//b/k) = 11",
        "string(sort-by(//b, -k)/k) = 10", "compare(9, 10) = -1"}) {
    EXPECT_TRUE(to_boolean(evaluate(xpath::Expression(text, "test"), {Cursor(data)}))) << text;
  }
  EXPECT_THROW(xpath::Expression(std::string(100'000, '('), "test"), Error);
}

TEST(XPath, AKeyedLookUpReadsOnlyItsEntry) {
  const Model model(kTop);
  const Node data = model.parse(kData);
  Reads reads;
  evaluate(xpath::Expression("/top/b[k = 1 + 1]/a", "test"), {Cursor(data, &reads)});
  reads.tidy();
  const auto disturbed_by = [&](std::string_view change) {
    Node changed = data;
    merge(changed, model.parse(change));
    return overlap(reads.marks, changed_marks(data, changed));
  };
  EXPECT_FALSE(disturbed_by(R"({"top": {"b": [{"k": 3}, {"k": 1, "a": "y"}]}})"));
  EXPECT_TRUE(disturbed_by(R"({"top": {"b": [{"k": 2, "a": "y"}]}})"));
}

}  // namespace
}  // namespace interlock::tree
