#pragma once

#include "store/sqlite_store.hpp"
#include "tests/support/scratch_folder.hpp"

namespace interlock::testing {

// The real store, made to write within the call, and to go wrong at a chosen write.
class FaultyStore final : public store::Store {
 public:
  enum class Fault {
    refuse_once,
    refuse_from_then,  // A full disk.
    die_before,        // The process dies: nothing more is written or answered.
    die_after,
  };

  // `write` counts from the next one, which is 1.
  void plant(Fault fault, int write) {
    fault_ = fault;
    countdown_ = write;
  }

  void heal() { fault_.reset(); }
  bool struck() const { return fault_ && countdown_ <= 0; }
  bool dead() const { return struck() && *fault_ >= Fault::die_before; }

  void write(const store::Batch& batch, Done done) override {
    const bool now = --countdown_ == 0;
    if (dead() && !(now && fault_ == Fault::die_after)) return;
    if (struck() && !dead() && (now || fault_ == Fault::refuse_from_then)) return done("the disk is full");
    std::optional<std::string> result;
    real_->write(batch, [&](std::optional<std::string> failure) { result = std::move(failure); });
    real_->drain();
    if (!dead()) done(result);
  }

  void drain() override {}
  void read_records(const RecordVisitor& visit) override { real_->read_records(visit); }
  store::TaskId last_task() override { return real_->last_task(); }
  std::optional<store::TaskRow> task(store::TaskId id) override { return real_->task(id); }
  std::vector<store::TaskRow> open_tasks() override { return real_->open_tasks(); }
  std::vector<store::TaskRow> tasks(const store::Page& page) override { return real_->tasks(page); }
  std::vector<store::TaskId> tasks_mentioning(std::string_view device) override {
    return real_->tasks_mentioning(device);
  }
  std::vector<store::JournalRow> journal(store::TaskId task) override { return real_->journal(task); }
  store::Files library(std::string_view digest) override { return real_->library(digest); }

 private:
  ScratchFolder folder_;
  std::unique_ptr<store::Store> real_ = store::open_sqlite_store(folder_ / "store.db");
  std::optional<Fault> fault_;
  int countdown_ = 0;
};

}  // namespace interlock::testing
