#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sfp/model.hpp"
#include "sfp/parser.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace interlock::sfp {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kClasses = "class S { up true  n 1 } class C { to as *S } s as S  c as C\n";

std::string fault_in(std::string_view text) {
  return testing::error_of([&] {
    Program program;
    parse_text(program, "t.sfp", std::string(kClasses).append(text));
    const Model model(program);
  });
}

TEST(Language, AFaultHasFileLineAndCaret) {
  EXPECT_EQ(fault_in("constraint goal { $c.to.up 3 }"),
            "t.sfp:2:28: this is a number, but must be a Boolean\n"
            "  constraint goal { $c.to.up 3 }\n"
            "                             ^");
}

TEST(Language, EachFaultNamesItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x as Nothing", "no class `Nothing` is declared before this point"},
      {"class D { p as *Nothing }", "there is no class `Nothing`"},
      {"class S", "this class is declared already"},
      {"s as S", "`s` is declared already"},
      {"d as C { to $nobody }", "there is no object $nobody"},
      {"d as C { to $c }", "this is of class C, but must be of class S"},
      {"d as S { up \"yes\" }", "this is text, but must be a Boolean"},
      {"d as S { up true", "expected a name or `}`, found the end of the file"},
      {"d as S { n 1.2.3 }", "this is no number"},
      {"constraint goal { $s.n >= 9.10 }",
       "as a number this is 9.1; write that, or put a version in double quotes"},
      {"constraint goal { $this.up true }", "there is no object `this`"},
      {"constraint goal { $c.to.down true }", "an object of class S has no attribute `down`"},
      {"constraint goal { $s.up.x true }", "a Boolean has no attribute `x`"},
      {"constraint goal { $s.up < true }", "only numbers and text have an order"},
      {"constraint goal { count (d in devices \"a(\") >= 1 }", "t.sfp:2:39: "},
      {"constraint goal { count (d in S) >= 101% }", "a share is at most 100%"},
      {"constraint goal { not connected (d in S) }", "cannot follow `not`"},
      {"constraint sometimes { }", "expected `goal` or `global`"},
      {"action a(p as *S) { postcondition { $p $s } }", "only an attribute can be set"},
      {"action a(p as *C) { postcondition { $c.to $p } }", "must be of class S"},
      {"#include url(\"x\")", "only files can be included"},
      {"/* open", "this comment never ends"},
      {"constraint goal {" + std::string(100'000, '('), "nested too deeply"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(fault_in(text), HasSubstr(cause));
}

TEST(Language, ObjectsInheritNestAndReferAhead) {
  Program program;
  parse_text(program, "t.sfp",
             "\xEF\xBB\xBF"
             "class Port { open false }\r\n"
             "class Box { a 1  b 2  web as Port  peer as *Port  action go { postcondition { } } }\r\n"
             "class Wall extends Box { b 3  action go { postcondition { $this.a 5 } } }\r\n"
             "x as Wall { peer $y.web }  y as Box { web as Port { open true } }");
  const Model model(program);
  const auto at = [&](std::initializer_list<std::string_view> path) {
    Value value = value_of(Model::kTop);
    for (const std::string_view name : path) value = model.get(object_of(value), program.name(name));
    return value;
  };
  EXPECT_EQ(model.json(at({"x", "a"})), "1");
  EXPECT_EQ(model.json(at({"x", "b"})), "3");
  EXPECT_EQ(model.json(at({"x", "peer"})), "\"y.web\"");
  EXPECT_EQ(at({"x", "peer", "open"}), Value::yes);
  EXPECT_EQ(at({"x", "web", "open"}), Value::no);
  EXPECT_EQ(model.instances(program.name("Box")).size(), 2);
  const std::vector<const Action*> actions = model.actions(object_of(at({"x"})));
  ASSERT_EQ(actions.size(), 1);
  EXPECT_EQ(actions[0]->postcondition.size(), 1);
}

TEST(Language, AFileIsIncludedOnceAndNeverByItself) {
  const testing::ScratchFolder folder;
  write_file(folder / "a.sfp", "class A");
  write_file(folder / "b.sfp",
             "#include file(\"a.sfp\") #include file(\"./a.sfp\") #include file(\"b.sfp\")");
  Program program;
  EXPECT_THAT(testing::error_of([&] { parse_file(program, folder / "b.sfp"); }),
              HasSubstr("b.sfp:1:63: this file includes itself"));
}

TEST(Values, CompareAsAnInventorysUsersExpect) {
  Values values;
  const auto related = [&](std::string_view a, Relation relation, std::string_view b) {
    return values.related(values.from_json(a), relation, values.from_json(b));
  };
  EXPECT_TRUE(related("9.2", Relation::equal, "\"9.2\""));
  EXPECT_TRUE(related("\"true\"", Relation::equal, "true"));
  EXPECT_FALSE(related("\"9.10\"", Relation::equal, "9.1"));
  EXPECT_TRUE(related("9.2", Relation::less, "\"9.10\""));
  EXPECT_TRUE(related("\"-5\"", Relation::less, "-1"));
  EXPECT_FALSE(related("null", Relation::at_most, "1"));
  EXPECT_TRUE(related(R"(["a,b","c"])", Relation::has, "\"c\""));
  EXPECT_FALSE(related(R"(["a,b","c"])", Relation::has, "\"a\""));
}

}  // namespace
}  // namespace interlock::sfp
