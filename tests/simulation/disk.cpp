#include "tests/simulation/disk.hpp"

#include "tests/simulation/plants.hpp"

namespace interlock::simulation {

using namespace std::chrono_literals;

void Disk::write(const store::Batch& batch, Done done) {
  checker_.offered(batch);
  queue_.emplace_back(&batch, std::move(done));
  if (queue_.size() == 1) timer_ = loop_.after(dice_.up_to(8ms), [this] { finish_next(); });
}

void Disk::finish_next() {
  const auto [batch, done] = std::move(queue_.front());
  queue_.pop_front();
  if (!queue_.empty()) timer_ = loop_.after(dice_.up_to(2ms), [this] { finish_next(); });
  if (dice_.one_in(weather_.refused_write))
    full_until_ = std::max(full_until_, loop_.now() + (dice_.one_in(4) ? dice_.up_to(3s) : 0ms));
  if (loop_.now() <= full_until_) {
    chronicle_.count("store: writes refused");
    chronicle_.note("store: refuses a write");
    return done(planted == Plant::refused_write_is_acknowledged ? std::nullopt
                                                                : std::optional("the disk is full"));
  }
  land(*batch);
  done(std::nullopt);
  loop_.post([this] { checker_.acknowledged(); });
}

void Disk::crash() {
  timer_.reset();
  bool lands = loop_.now() > full_until_;
  for (const auto& waiting : std::exchange(queue_, {})) {
    lands = lands && dice_.one_in(2);
    chronicle_.count(lands ? "store: writes that landed unacknowledged" : "store: writes lost in a crash");
    if (lands) land(*waiting.first);
  }
}

void Disk::land(const store::Batch& batch) {
  chronicle_.count("store: writes landed");
  checker_.landing(batch);
  for (const store::JournalRow* row : batch.journal) contents_.journals[row->task][row->sequence] = *row;
  for (const store::TaskRow& row : batch.tasks) contents_.tasks[row.id] = row;
  for (const auto& [subject, key, record] : batch.records) {
    Contents::Records& records = contents_.records.at(static_cast<std::size_t>(subject));
    if (planted == Plant::commit_keeps_links && &records == &contents_.links()) continue;
    if (record == nullptr ||
        (planted == Plant::commit_loses_resources && &records == &contents_.resources())) {
      records.erase(std::string(key));
    } else {
      records[std::string(key)] = *record;
    }
  }
  for (const auto& [digest, files] : batch.libraries) contents_.libraries.emplace(digest, *files);
  checker_.landed(batch);
}

void Disk::read_records(const RecordVisitor& visit) {
  for (std::size_t subject = 0; subject < contents_.records.size(); ++subject) {
    for (const auto& [key, record] : contents_.records.at(subject))
      visit(static_cast<network::Change::Subject>(subject), key, record);
  }
}

TaskId Disk::last_task() { return contents_.tasks.empty() ? 0 : contents_.tasks.rbegin()->first; }

std::optional<store::TaskRow> Disk::task(TaskId id) {
  const auto found = contents_.tasks.find(id);
  return found == contents_.tasks.end() ? std::nullopt : std::optional(found->second);
}

std::vector<store::TaskRow> Disk::open_tasks() {
  std::vector<store::TaskRow> rows;
  for (const auto& [id, row] : contents_.tasks) {
    if (row.open) rows.push_back(row);
  }
  return rows;
}

std::vector<store::TaskRow> Disk::tasks(const store::Page& page) {
  std::vector<store::TaskRow> rows;
  for (const auto& [id, row] : contents_.tasks) {
    if (!page.before || id < *page.before) rows.push_back(row);
  }
  if (page.limit && std::ssize(rows) > *page.limit) rows.erase(rows.begin(), rows.end() - *page.limit);
  return rows;
}

std::vector<store::JournalRow> Disk::journal(TaskId task) {
  std::vector<store::JournalRow> rows;
  for (const auto& entry : contents_.journals[task]) rows.push_back(entry.second);
  return rows;
}

store::Files Disk::library(std::string_view digest) {
  const auto found = planted == Plant::restart_swaps_functions ? contents_.libraries.begin()
                                                               : contents_.libraries.find(digest);
  return found == contents_.libraries.end() ? store::Files() : found->second;
}

}  // namespace interlock::simulation
