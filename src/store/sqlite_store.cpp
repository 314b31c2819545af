#include "store/sqlite_store.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "store/database.hpp"

namespace interlock::store {
namespace {

using Subject = network::Change::Subject;

// Append a script for each new format, and never change one that has been released.
constexpr std::array<const char*, 1> kMigrations = {R"(
  CREATE TABLE devices (name TEXT PRIMARY KEY, attributes TEXT NOT NULL, notes TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE links (key TEXT PRIMARY KEY, attributes TEXT NOT NULL, notes TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE resources (key TEXT PRIMARY KEY, attributes TEXT NOT NULL, notes TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE tasks (id INTEGER PRIMARY KEY, open INTEGER NOT NULL, summary TEXT NOT NULL);
  CREATE INDEX open_tasks ON tasks (id) WHERE open;
  CREATE TABLE journal (task INTEGER, sequence INTEGER, entry TEXT NOT NULL, PRIMARY KEY (task, sequence));
  CREATE TABLE saved (task INTEGER, sequence INTEGER, content TEXT NOT NULL, PRIMARY KEY (task, sequence));
  CREATE TABLE mentions (device TEXT, task INTEGER, PRIMARY KEY (device, task)) WITHOUT ROWID;
  CREATE TABLE libraries (digest TEXT, path TEXT, content TEXT NOT NULL, PRIMARY KEY (digest, path));
)"};

struct RecordTable {
  const char* read;
  const char* write;
  const char* remove;
};

// By subject.
constexpr std::array<RecordTable, 3> kRecordTables = {{
    {"SELECT * FROM devices ORDER BY name", "REPLACE INTO devices VALUES (?, ?, ?)",
     "DELETE FROM devices WHERE name = ?"},
    {"SELECT * FROM links", "REPLACE INTO links VALUES (?, ?, ?)", "DELETE FROM links WHERE key = ?"},
    {"SELECT * FROM resources", "REPLACE INTO resources VALUES (?, ?, ?)",
     "DELETE FROM resources WHERE key = ?"},
}};

void write_record(Database& database, const RecordRow& row) {
  const RecordTable& table = kRecordTables.at(static_cast<std::size_t>(row.subject));
  if (row.record == nullptr) return database.run(table.remove, row.key);
  database.run(table.write, row.key, row.record->attributes.text(), row.record->notes.text());
}

// Says whether the log is now worth emptying: the batch was large, or wiped what a task had saved.
bool write_batch(Database& database, const Batch& batch) {
  bool wiped = false;
  for (const JournalRow* row : batch.journal) {
    database.run("REPLACE INTO journal VALUES (?, ?, ?)", row->task, row->sequence, row->entry);
    if (!row->saved.empty())
      database.run("REPLACE INTO saved VALUES (?, ?, ?)", row->task, row->sequence, row->saved);
  }
  for (const TaskRow& row : batch.tasks) {
    database.run("REPLACE INTO tasks VALUES (?, ?, ?)", row.id, row.open, row.summary);
    if (!row.open) wiped |= database.query("DELETE FROM saved WHERE task = ? RETURNING 1", row.id).next();
  }
  for (const RecordRow& row : batch.records) write_record(database, row);
  for (const auto& [device, task] : batch.mentions) {
    database.run("INSERT OR IGNORE INTO mentions VALUES (?, ?)", device, task);
  }
  for (const auto& [digest, files] : batch.libraries) {
    for (const auto& [path, content] : *files) {
      database.run("INSERT OR IGNORE INTO libraries VALUES (?, ?, ?)", digest, path, content);
    }
  }
  constexpr std::size_t kManyRows = 10;
  return wiped || batch.journal.size() > kManyRows || batch.records.size() > 100 * kManyRows;
}

std::vector<TaskRow> task_rows(Database::Rows&& rows) {
  std::vector<TaskRow> tasks;
  while (rows.next()) tasks.push_back({rows.integer(0), rows.integer(1) != 0, std::string(rows.text(2))});
  return tasks;
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const Path& file) : writer_(file), reader_(file) {
    writer_.run_script("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    writer_.migrate(kMigrations);
    thread_ = std::jthread([this](const std::stop_token& stop) { write_until(stop); });
  }

  void write(const Batch& batch, Done done) override {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({&batch, std::move(done)});
    ++unfinished_;
    changed_.notify_all();
  }

  void drain() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return unfinished_ == 0; });
  }

  void read_records(const RecordVisitor& visit) override {
    for (std::size_t subject = 0; subject < kRecordTables.size(); ++subject) {
      Database::Rows rows = reader_.query(kRecordTables[subject].read);
      const auto column = [&](int index) {
        return network::Attributes::from_text(std::string(rows.text(index)));
      };
      while (rows.next()) visit(static_cast<Subject>(subject), rows.text(0), {column(1), column(2)});
    }
  }

  TaskId last_task() override {
    Database::Rows rows = reader_.query("SELECT max(id) FROM tasks");
    rows.next();
    return rows.integer(0);
  }

  std::optional<TaskRow> task(TaskId id) override {
    std::vector<TaskRow> rows = task_rows(reader_.query("SELECT * FROM tasks WHERE id = ?", id));
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
  }

  std::vector<TaskRow> open_tasks() override {
    return task_rows(reader_.query("SELECT * FROM tasks WHERE open ORDER BY id"));
  }

  std::vector<TaskRow> tasks(const Page& page) override {
    std::vector<TaskRow> rows = task_rows(
        reader_.query("SELECT * FROM tasks WHERE id < ? ORDER BY id DESC LIMIT ?",
                      page.before.value_or(std::numeric_limits<TaskId>::max()), page.limit.value_or(-1)));
    std::ranges::reverse(rows);
    return rows;
  }

  std::vector<TaskId> tasks_mentioning(std::string_view device) override {
    std::vector<TaskId> ids;
    Database::Rows rows = reader_.query("SELECT task FROM mentions WHERE device = ? ORDER BY task", device);
    while (rows.next()) ids.push_back(rows.integer(0));
    return ids;
  }

  std::vector<JournalRow> journal(TaskId task) override {
    std::vector<JournalRow> journal;
    Database::Rows rows = reader_.query(
        "SELECT sequence, entry, content FROM journal LEFT JOIN saved USING (task, sequence)"
        " WHERE task = ? ORDER BY sequence",
        task);
    while (rows.next()) {
      journal.push_back({task, rows.integer(0), std::string(rows.text(1)), std::string(rows.text(2))});
    }
    return journal;
  }

  Files library(std::string_view digest) override {
    Files files;
    Database::Rows rows = reader_.query("SELECT path, content FROM libraries WHERE digest = ?", digest);
    while (rows.next()) files.emplace(rows.text(0), rows.text(1));
    return files;
  }

 private:
  struct Queued {
    const Batch* batch;
    Done done;
  };

  // How long the store must be idle before it empties its log.
  static constexpr std::chrono::milliseconds kPause{10};

  void write_until(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      const std::vector<Queued> group = std::exchange(queue_, {});
      lock.unlock();
      write_group(group);
      lock.lock();
      unfinished_ -= group.size();
      changed_.notify_all();
      if (!log_needs_emptying_ || changed_.wait_for(lock, stop, kPause, [&] { return !queue_.empty(); }))
        continue;
      lock.unlock();
      empty_log();
      lock.lock();
    }
  }

  // What has been wiped from the database stays in SQLite's log until that is emptied or written over.
  // Emptying it while idle also keeps that work out of large commits.
  void empty_log() {
    try {
      Database::Rows busy = writer_.query("PRAGMA wal_checkpoint(TRUNCATE)");
      log_needs_emptying_ = busy.next() && busy.integer(0) != 0;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is tried again after the next write.
    }
  }

  void write_group(std::span<const Queued> group) {
    std::optional<std::string> failure;
    try {
      writer_.transact([&] {
        for (const Queued& queued : group) log_needs_emptying_ |= write_batch(writer_, *queued.batch);
      });
    } catch (const Error& error) {
      failure = error.what();
    }
    for (const Queued& queued : group) {
      // A batch too large for the disk must not take the small ones with it.
      if (failure && group.size() > 1) {
        write_group({&queued, 1});
      } else {
        queued.done(failure);
      }
    }
  }

  Database writer_;
  Database reader_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Queued> queue_;
  std::size_t unfinished_ = 0;
  bool log_needs_emptying_ = false;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Store> open_sqlite_store(const Path& file) { return std::make_unique<SqliteStore>(file); }

}  // namespace interlock::store
