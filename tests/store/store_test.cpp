#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <future>
#include <random>

#include "base/clock.hpp"
#include "store/schema.hpp"
#include "store/sql_store.hpp"
#include "store/sqlite_store.hpp"
#include "tests/support/databases.hpp"

namespace interlock::store {
namespace {

using namespace std::string_literals;
using Subject = network::Change::Subject;
using ::testing::ElementsAre;
using Contents = std::vector<std::tuple<Subject, std::string, std::string>>;

void expect_written(const std::optional<std::string>& failure) { EXPECT_EQ(failure, std::nullopt); }

void write_now(Store& store, const Batch& batch) {
  store.write(batch, expect_written);
  store.drain();
}

Contents contents_of(Store& store) {
  Contents contents;
  store.read_records([&](Subject subject, std::string_view key, const network::Record& record) {
    contents.emplace_back(subject, key, record.attributes.text());
  });
  return contents;
}

std::vector<TaskId> ids_of(const std::vector<TaskRow>& rows) {
  std::vector<TaskId> ids;
  std::ranges::transform(rows, std::back_inserter(ids), &TaskRow::id);
  return ids;
}

network::Record numbered(std::size_t number) {
  return {network::Attributes::from_text(fmt::format(R"({{"n":{}}})", number))};
}

class StoreTest : public testing::OnEachDatabase {
 protected:
  std::unique_ptr<SqlStore> open(std::function<void(Sql&)> before_writing = {}) {
    connect()->migrate(migrations());
    return open_sql_store(connect(), connect(), std::move(before_writing));
  }

  // Writes the batches in one group, and returns their failures.
  std::vector<std::optional<std::string>> write_together(const std::deque<Batch>& batches) {
    std::promise<void> queued;
    const auto store = open([all = queued.get_future().share()](Sql&) { all.wait(); });
    const Batch first;
    store->write(first, expect_written);
    std::vector<std::optional<std::string>> failures;
    for (const Batch& batch : batches)
      store->write(batch,
                   [&](std::optional<std::string> failure) { failures.push_back(std::move(failure)); });
    queued.set_value();
    store->drain();
    return failures;
  }
};
INTERLOCK_ON_EACH_DATABASE(StoreTest);

TEST_P(StoreTest, KeepsAnyBytesAndOrdersNamesByThem) {
  const std::vector<std::string> names = {"",    "007", "7",  "B", "a",      "a\0b"s,
                                          "a-b", "a_b", "ab", "é", "\xff'\\"};
  const network::Record record = numbered(1);
  const Files files = {{"templates/\xfe", "\0\xff"s}, {"empty", ""}};
  const JournalRow row = {1, 0, "\0"s, "\xc3"};
  Batch batch = {.tasks = {{1, true, "\0"s}}, .journal = {&row}, .libraries = {{"digest", &files}}};
  Contents expected;
  for (const std::string& name : names) {
    batch.records.insert(batch.records.begin(), {Subject::device, name, &record});
    expected.emplace_back(Subject::device, name, record.attributes.text());
  }
  batch.mentions = {{names[5], 1}};
  write_now(*open(), batch);

  const auto store = open();
  EXPECT_EQ(contents_of(*store), expected);
  EXPECT_EQ(store->library("digest"), files);
  EXPECT_EQ(store->task(1)->summary, "\0"s);
  EXPECT_EQ(store->journal(1).at(0).entry, row.entry);
  EXPECT_EQ(store->journal(1).at(0).saved, row.saved);
  EXPECT_THAT(store->tasks_mentioning(names[5]), ElementsAre(1));
  EXPECT_THAT(store->tasks_mentioning("a"), ElementsAre());
}

TEST_P(StoreTest, PagesTasks) {
  const auto store = open();
  EXPECT_EQ(store->last_task(), 0);
  write_now(*store, {.tasks = {{1, false, "{}"}, {2, true, "{}"}, {3, false, "{}"}, {1L << 40, true, "{}"}}});
  EXPECT_EQ(store->last_task(), 1L << 40);
  EXPECT_THAT(ids_of(store->open_tasks()), ElementsAre(2, 1L << 40));
  EXPECT_THAT(ids_of(store->tasks({})), ElementsAre(1, 2, 3, 1L << 40));
  EXPECT_THAT(ids_of(store->tasks({.before = 4, .limit = 2})), ElementsAre(2, 3));
  EXPECT_FALSE(store->task(4));
}

TEST_P(StoreTest, WritesAGroupAsIfBatchByBatch) {
  std::mt19937 random(7);
  const std::vector<std::string> keys = {"a", "b", "c", "d", "e", "f"};
  std::map<std::pair<Subject, std::string>, std::string> model;
  for (int round = 0; round < 8; ++round) {
    std::deque<network::Record> records;
    std::deque<Batch> batches(12);
    for (Batch& batch : batches) {
      batch.tasks = {{1, true, std::to_string(records.size())}};
      batch.mentions = {{"a", 1}};
      for (int row = 0; row < 4; ++row) {
        const auto subject = static_cast<Subject>(random() % 3);
        const std::string& key = keys[random() % keys.size()];
        const network::Record* record = &records.emplace_back(numbered(random()));
        model[{subject, key}] = record->attributes.text();
        if (random() % 3 == 0) record = nullptr, model.erase({subject, key});
        batch.records.push_back({subject, key, record});
      }
    }
    EXPECT_THAT(write_together(batches), ::testing::Each(std::nullopt));
    Contents expected;
    for (const auto& [key, text] : model) expected.emplace_back(key.first, key.second, text);
    const auto store = open();
    EXPECT_EQ(contents_of(*store), expected);
    EXPECT_EQ(store->task(1)->summary, batches.back().tasks[0].summary);
  }
}

TEST_P(StoreTest, FailsOnlyTheBatchAtFault) {
  open();
  connect()->query("DROP TABLE links");
  const network::Record record = numbered(1);
  const auto failures =
      write_together({{.tasks = {{1, true, "{}"}}},
                      {.tasks = {{2, true, "{}"}}, .records = {{Subject::link, "a", &record}}},
                      {.tasks = {{3, true, "{}"}}}});
  EXPECT_THAT(failures,
              ElementsAre(std::nullopt, ::testing::Optional(::testing::HasSubstr("links")), std::nullopt));
  EXPECT_THAT(ids_of(open()->tasks({})), ElementsAre(1, 3));
}

TEST_P(StoreTest, WritesMoreThanFitsOneStatement) {
  const network::Record record = {network::Attributes::from_text(fmt::format(R"({{"n":"{:999}"}})", ""))};
  std::deque<std::string> names;
  Batch batch;
  for (int i = 0; i < 5000; ++i)
    batch.records.push_back({Subject::device, names.emplace_back(std::to_string(i)), &record});
  const auto store = open();
  write_now(*store, batch);
  EXPECT_EQ(contents_of(*store).size(), names.size());
}

TEST_P(StoreTest, ForgetsWhatWasSavedWhenItsTaskEnds) {
  const auto store = open();
  const JournalRow first = {1, 0, "[]", "secret"};
  const JournalRow second = {2, 0, "[]", "secret"};
  write_now(*store, {.tasks = {{1, true, "{}"}, {2, true, "{}"}}, .journal = {&first, &second}});
  write_now(*store, {.tasks = {{1, false, "{}"}}});
  EXPECT_EQ(store->journal(1).at(0).saved, "");
  EXPECT_EQ(store->journal(2).at(0).saved, "secret");
}

TEST_P(StoreTest, WritesAReceiptWithTheNextBatchOrNotAtAll) {
  const auto store = open();
  const Time now = wall_time();
  store->enclose({"a", "print", now, 409, "in doubt"});
  store->enclose({"a", "print", now, 200, "done"});
  EXPECT_FALSE(store->receipt("a", now));
  write_now(*store, {});
  EXPECT_EQ(open()->receipt("a", now).value().answer, "done");
  EXPECT_FALSE(store->receipt("a", now + kReceiptTime));

  connect()->query("DROP TABLE links");
  const Batch faulty = {.records = {{Subject::link, "a", nullptr}}};
  store->enclose({"b", "print", now, 200, "done"});
  store->write(faulty, [](const std::optional<std::string>& failure) { EXPECT_TRUE(failure); });
  write_now(*store, {});
  EXPECT_FALSE(store->receipt("b", now));
}

TEST_P(StoreTest, CountsEachJournalRowThatWasWrittenOnce) {
  const std::array<JournalRow, 4> rows = {{{1, 0, "[]"}, {1, 2, "[]"}, {1, 3, "[]"}, {1, 4, "[]"}}};
  const auto entries = [&] { return connect()->integer("SELECT entries FROM tasks"); };
  write_now(*open(), {.tasks = {{1, true, "{}"}}, .journal = {rows.data()}});
  EXPECT_EQ(entries(), 1);
  write_now(*open(), {.journal = {&rows[1]}});

  connect()->query("DROP TABLE links");
  const auto failures = write_together({{.journal = {&rows[2]}, .records = {{Subject::link, "a", nullptr}}},
                                        {.tasks = {{1, true, "{}"}}, .journal = {&rows[1], &rows[3]}}});
  EXPECT_THAT(failures, ElementsAre(::testing::Ne(std::nullopt), std::nullopt));
  EXPECT_EQ(entries(), 3);

  connect()->query("DELETE FROM journal WHERE sequence = 4");
  write_now(*open(), {.tasks = {{1, false, "{}"}}});
  EXPECT_EQ(entries(), 3);
}

TEST(SqliteStore, LeavesNoTraceOfWhatWasSaved) {
  const testing::ScratchFolder folder;
  {
    const auto store = open_sqlite_store(folder / "db");
    const JournalRow row = {1, 0, "[]", "neighbor password hunter2" + std::string(50'000, ' ')};
    write_now(*store, {.tasks = {{1, true, "{}"}}, .journal = {&row}});
    write_now(*store, {.tasks = {{1, false, "{}"}}});
    for (int i = 0; i < 6000 && !read_file(folder / "db-wal").empty(); ++i) ::usleep(10'000);
    EXPECT_EQ(read_file(folder / "db-wal"), "");
  }
  EXPECT_EQ(read_file(folder / "db").find("hunter2"), std::string::npos);
}

}  // namespace
}  // namespace interlock::store
