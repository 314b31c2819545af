#include "base/csv.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/errors.hpp"

namespace interlock {
namespace {

using ::testing::StartsWith;

// Each row as "line:name=site".
std::string csv_rows(std::string_view text) {
  CsvReader reader(text, "f.csv", {"name", "site_id"});
  std::string rows;
  while (reader.next()) {
    rows += fmt::format("{}:{}={} ", reader.line(), reader[*reader.column("name")],
                        reader[*reader.column("site_id")]);
  }
  return rows;
}

std::string csv_error(std::string_view text) {
  return testing::error_of([&] { csv_rows(text); });
}

TEST(Csv, ReadsFilesAsPeopleSaveThem) {
  for (const char* text :
       {"name,site_id\na,1\nü,\n", "\xEF\xBB\xBFName; Site ID \r\na;1\r\nü", "SITE-ID\tname\r1\ta\r\tü\r",
        "\"name\",\"site_id\",,\n\"a\" , 1,,\nü,,,\n,,,\n\n"}) {
    EXPECT_EQ(csv_rows(text), "2:a=1 3:ü= ") << text;
  }
  EXPECT_EQ(csv_rows("\"Devices, by name\n\nname;site_id\n\na;1,5\nname;site_id\nb;2"), "5:a=1,5 7:b=2 ");
}

TEST(Csv, QuotesMaySpanLines) {
  EXPECT_EQ(csv_rows("name,site_id\r\n\"a\r\n\"\"b\"\"\",1\r\n19\" rack,2"), "2:a\n\"b\"=1 4:19\" rack=2 ");
}

TEST(Csv, NamesTheCauseOfARefusal) {
  EXPECT_EQ(csv_error("name,site\na,1"), "f.csv:1: found no header row with the columns name, site_id");
  EXPECT_THAT(csv_error("name,site_id,Name\n"), StartsWith("f.csv:1: two columns are named \"Name\""));
  EXPECT_THAT(csv_error("name,site_id\na,1,2"), StartsWith("f.csv:2: this row has 3 cells"));
  EXPECT_THAT(csv_error("name,site_id\na,\"1\nb,2\n"), StartsWith("f.csv:2: a quote"));
  EXPECT_THAT(csv_error("name,site_id\na,\"1\nb,\"2\"\n"), StartsWith("f.csv:2: a quote"));
  EXPECT_THAT(csv_error("name,site_id\nZ\xFCrich,1\n"), StartsWith("f.csv:2: this is not UTF-8"));
}

TEST(Csv, WrittenCellsStayTextAndReadBack) {
  const std::map<std::string, std::string> cells = {
      {"=1+1", "'=1+1"}, {"@x", "'@x"},       {"-5", "-5"},       {"-5+cmd", "'-5+cmd"},      {"'=1", "''=1"},
      {"'a", "'a"},      {" =1", "\"' =1\""}, {"a;b", "\"a;b\""}, {"a,\"b\"", R"("a,""b""")"}};
  for (const auto& [text, written] : cells) {
    std::string cell;
    append_csv_cell(cell, text);
    EXPECT_EQ(cell, written);
    EXPECT_EQ(csv_rows("name,site_id\n" + cell), "2:" + text + "= ");
  }
}

}  // namespace
}  // namespace interlock
