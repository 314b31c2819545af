#include "store/sql_store.hpp"

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <mutex>
#include <thread>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "store/journal_lengths.hpp"
#include "store/schema.hpp"

namespace interlock::store {
namespace {

using Subject = network::Change::Subject;

struct Queued {
  const Batch* batch;
  Store::Done done;
  std::vector<Receipt> receipts;
};

void append(Values& cells, std::initializer_list<Value> row) { cells.insert(cells.end(), row); }

// The removals go first, and then the rows that no removal follows.
void write_records(Sql& sql, Subject subject, std::span<const Queued> group) {
  std::vector<const RecordRow*> rows;
  std::unordered_map<std::string_view, std::size_t> last_removal;
  for (const Queued& queued : group) {
    for (const RecordRow& row : queued.batch->records) {
      if (row.subject != subject) continue;
      if (row.record == nullptr) last_removal[row.key] = rows.size();
      rows.push_back(&row);
    }
  }
  Values removed;
  Values cells;
  cells.reserve(3 * rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& [_, key, record] = *rows[i];
    if (record == nullptr) {
      removed.emplace_back(key);
    } else if (const auto removal = last_removal.find(key);
               removal == last_removal.end() || removal->second < i) {
      append(cells, {key, record->attributes.text(), record->notes.text()});
    }
  }
  const Table& table = kRecords.at(static_cast<std::size_t>(subject));
  sql.erase(table, removed);
  sql.put(table, cells);
}

// One call to a table, however many batches there are.
void write_batches(Sql& sql, std::span<const Queued> group, JournalLengths& lengths) {
  Values journal;
  Values saved;
  Values tasks;
  Values ended;
  Values mentions;
  std::map<std::string_view, const Files*> libraries;
  for (const Queued& queued : group) {
    const Batch* const batch = queued.batch;
    for (const JournalRow* row : batch->journal) {
      lengths.add(*row);
      append(journal, {row->task, row->sequence, row->entry});
      if (!row->saved.empty()) append(saved, {row->task, row->sequence, row->saved});
    }
    for (const TaskRow& row : batch->tasks) {
      append(tasks, {row.id, row.open, row.summary, lengths.add(row)});
      if (!row.open) ended.emplace_back(row.id);
    }
    for (const auto& [device, task] : batch->mentions) append(mentions, {device, task});
    libraries.insert(batch->libraries.begin(), batch->libraries.end());
  }
  sql.put(kJournal, journal);
  sql.put(kSaved, saved);
  sql.put(kTasks, tasks);
  sql.erase(kSaved, ended);
  sql.put(kMentions, mentions);
  for (const Subject subject : {Subject::device, Subject::link, Subject::resource})
    write_records(sql, subject, group);
  for (const auto& [digest, files] : libraries) put_library(sql, digest, *files);
}

class GroupingStore final : public SqlStore {
 public:
  GroupingStore(std::unique_ptr<Sql> writer, std::unique_ptr<Sql> reader,
                std::function<void(Sql&)> before_writing)
      : reader_(std::move(reader)),
        writer_(std::move(writer)),
        before_writing_(std::move(before_writing)),
        lengths_(*reader_),
        thread_([this](const std::stop_token& stop) { write_until(stop); }) {}

  void write(const Batch& batch, Done done) override {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({&batch, std::move(done), std::exchange(enclosed_, {})});
    ++unfinished_;
    changed_.notify_all();
  }

  void enclose(Receipt receipt) override { enclosed_.push_back(std::move(receipt)); }

  void drain() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return unfinished_ == 0; });
  }

  void read_records(const RecordVisitor& visit) override {
    for (std::size_t subject = 0; subject < kRecords.size(); ++subject) {
      reader_->query(fmt::format("SELECT * FROM {} ORDER BY 1", kRecords[subject].name), {}, [&](Row row) {
        const auto column = [&](int i) { return network::Attributes::from_text(std::string(row[i].text)); };
        visit(static_cast<Subject>(subject), row[0].text, {column(1), column(2)});
      });
    }
  }

  TaskId last_task() override { return reader_->integer("SELECT max(id) FROM tasks"); }

  std::optional<TaskRow> task(TaskId id) override {
    std::vector<TaskRow> rows = task_rows("SELECT * FROM tasks WHERE id = $1", {id});
    return rows.empty() ? std::nullopt : std::optional(std::move(rows.front()));
  }

  std::vector<TaskRow> open_tasks() override {
    return task_rows("SELECT * FROM tasks WHERE open = 1 ORDER BY id", {});
  }

  std::vector<TaskRow> tasks(const Page& page) override {
    constexpr TaskId kAll = std::numeric_limits<TaskId>::max();
    std::vector<TaskRow> rows = task_rows("SELECT * FROM tasks WHERE id < $1 ORDER BY id DESC LIMIT $2",
                                          {page.before.value_or(kAll), page.limit.value_or(kAll)});
    std::ranges::reverse(rows);
    return rows;
  }

  std::vector<TaskId> tasks_mentioning(std::string_view device) override {
    std::vector<TaskId> ids;
    reader_->query("SELECT task FROM mentions WHERE device = $1 ORDER BY task", {device},
                   [&](Row row) { ids.push_back(row[0].integer); });
    return ids;
  }

  std::vector<JournalRow> journal(TaskId task) override {
    std::vector<JournalRow> journal;
    reader_->query(
        "SELECT sequence, entry, content FROM journal LEFT JOIN saved USING (task, sequence)"
        " WHERE task = $1 ORDER BY sequence",
        {task}, [&](Row row) {
          journal.push_back({task, row[0].integer, std::string(row[1].text), std::string(row[2].text)});
        });
    return journal;
  }

  Files library(std::string_view digest) override { return read_library(*reader_, digest); }

  std::optional<Receipt> receipt(std::string_view key, Time now) override {
    return read_receipt(*reader_, key, now);
  }

 private:
  // How long the store must be idle before it tidies.
  static constexpr std::chrono::milliseconds kPause{10};

  std::vector<TaskRow> task_rows(std::string_view statement, const Values& values) {
    std::vector<TaskRow> tasks;
    reader_->query(statement, values, [&](Row row) {
      tasks.push_back({row[0].integer, row[1].integer != 0, std::string(row[2].text)});
    });
    return tasks;
  }

  void write_until(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      const std::vector<Queued> group = std::exchange(queue_, {});
      lock.unlock();
      write_group(group);
      lock.lock();
      unfinished_ -= group.size();
      changed_.notify_all();
      if (!writer_->untidy() || changed_.wait_for(lock, stop, kPause, [&] { return !queue_.empty(); }))
        continue;
      lock.unlock();
      writer_->tidy();
      lock.lock();
    }
  }

  void write_group(std::span<const Queued> group) {
    std::optional<std::string> failure;
    try {
      if (before_writing_) before_writing_(*writer_);
      writer_->transact([&] {
        write_batches(*writer_, group, lengths_);
        write_receipts(group);
      });
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lengths_.end_transaction(!failure);
    for (const Queued& queued : group) {
      // A batch too large for the disk must not take the small ones with it.
      if (failure && group.size() > 1) {
        write_group({&queued, 1});
      } else {
        queued.done(failure);
      }
    }
  }

  void write_receipts(std::span<const Queued> group) {
    std::vector<const Receipt*> receipts;
    for (const Queued& queued : group) {
      for (const Receipt& receipt : queued.receipts) receipts.push_back(&receipt);
    }
    put_receipts(*writer_, receipts);
    if (wall_time() < swept_ + std::chrono::seconds(1)) return;
    swept_ = wall_time();
    erase_lapsed_receipts(*writer_, swept_);
  }

  // The caller's thread has these two.
  std::unique_ptr<Sql> reader_;
  std::vector<Receipt> enclosed_;

  // The store's own has these four.
  std::unique_ptr<Sql> writer_;
  std::function<void(Sql&)> before_writing_;
  JournalLengths lengths_;
  Time swept_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Queued> queue_;
  std::size_t unfinished_ = 0;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<SqlStore> open_sql_store(std::unique_ptr<Sql> writer, std::unique_ptr<Sql> reader,
                                         std::function<void(Sql&)> before_writing) {
  return std::make_unique<GroupingStore>(std::move(writer), std::move(reader), std::move(before_writing));
}

Files read_library(Sql& sql, std::string_view digest) {
  Files files;
  sql.query("SELECT path, content FROM libraries WHERE digest = $1", {digest},
            [&](Row row) { files.emplace(row[0].text, row[1].text); });
  return files;
}

void put_library(Sql& sql, std::string_view digest, const Files& files) {
  Values cells;
  for (const auto& [path, content] : files) append(cells, {digest, path, content});
  sql.put(kLibraries, cells);
}

}  // namespace interlock::store
