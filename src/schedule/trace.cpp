#include "schedule/trace.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::schedule {
namespace {

class TraceReader {
 public:
  TraceReader(std::string_view text, std::string_view file)
      : rows_(text, file, {"arrival_ms", "duration_ms", "mode", "pattern"}) {}

  Trace read(std::size_t limit) {
    while (rows_.next()) {
      const std::string id(cell(task_));
      const auto known = by_id_.find(id);
      if (known != by_id_.end()) {
        add_claim(trace_.tasks[known->second]);
      } else if (trace_.tasks.size() < limit) {
        if (!id.empty()) by_id_.emplace(id, trace_.tasks.size());
        add_task(id.empty() ? std::to_string(trace_.tasks.size() + 1) : id);
      } else if (!task_) {
        break;
      }
    }
    return std::move(trace_);
  }

 private:
  using Column = std::optional<std::size_t>;

  std::string_view cell(Column column) const { return column ? trimmed(rows_[*column]) : ""; }

  [[noreturn]] void reject_cell(Column column, std::string_view expected) const {
    const std::string& name = rows_.header()[*column];
    if (cell(column).empty()) rows_.reject(fmt::format("{} is empty; it must be {}", name, expected));
    rows_.reject(fmt::format("{} is \"{:.40}\"; it must be {}", name, cell(column), expected));
  }

  Duration milliseconds(Column column) const {
    constexpr double kLongest = 1e13;  // Three centuries, which leaves room for times since 1970.
    const std::string_view text = cell(column);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !(value >= 0 && value <= kLongest)) {
      reject_cell(column, "a number of milliseconds from 0 to 10^13, in plain digits");
    }
    const std::size_t point = text.find('.');
    if (point <= 3 && text.size() == point + 4 && text.front() != '0') {
      reject_cell(column, "written without a point that could mark either thousands or decimals");
    }
    return Duration(std::llround(value));
  }

  bool is_first(Column column, const CsvReader::Names& first, const CsvReader::Names& second) const {
    const std::string word = column_key(cell(column));
    if (std::ranges::count(first, word) > 0) return true;
    if (std::ranges::count(second, word) > 0) return false;
    reject_cell(column, fmt::format("{} or {}", first.front(), second.front()));
  }

  void add_task(std::string id) {
    add_claim(trace_.tasks.emplace_back(
        Trace::Task{.id = std::move(id),
                    .name = std::string(cell(name_)),
                    .arrival = milliseconds(arrival_),
                    .urgent = urgent_ && is_first(urgent_, {"yes", "true", "1"}, {"no", "false", "0", ""})}));
  }

  void add_claim(Trace::Task& task) {
    if (!task.stages.empty() && !cell(arrival_).empty() && milliseconds(arrival_) != task.arrival) {
      reject_cell(arrival_, fmt::format("{}, as in the task's first row, or empty", task.arrival.count()));
    }
    if (task.stages.empty() || task.stages.back().work > Duration::zero()) task.stages.emplace_back();
    task.stages.back().work = milliseconds(duration_);
    constexpr Duration kMostWork(std::int64_t{1} << 60);
    total_work_ += task.stages.back().work;
    if (total_work_ > kMostWork) rows_.reject("the durations add up to more time than can be simulated");
    const bool reads = is_first(mode_, {"read", "r", "shared"}, {"write", "w", "exclusive"});
    if (cell(pattern_).empty()) reject_cell(pattern_, "a regular expression");
    try {
      task.stages.back().claims.push_back({trace_.region_for(std::string(cell(pattern_))),
                                           reads ? lock::Mode::shared : lock::Mode::exclusive});
    } catch (const Error& error) {
      rows_.reject(error.what());
    }
  }

  CsvReader rows_;
  Column arrival_ = rows_.column("arrival_ms"), duration_ = rows_.column("duration_ms"),
         mode_ = rows_.column("mode"), pattern_ = rows_.column("pattern"), name_ = rows_.column("name"),
         task_ = rows_.column("task"), urgent_ = rows_.column("urgent");
  Trace trace_;
  Duration total_work_{};
  std::unordered_map<std::string, std::size_t> by_id_;
};

}  // namespace

Duration Trace::Task::work() const {
  Duration sum{};
  for (const Stage& stage : stages) sum += stage.work;
  return sum;
}

std::size_t Trace::region_for(const std::string& pattern) {
  if (const auto known = by_pattern_.find(pattern); known != by_pattern_.end()) return known->second;
  regions.push_back(region::Region::from_pattern(pattern));
  return by_pattern_[pattern] = regions.size() - 1;
}

Trace read_trace(std::string_view text, std::string_view file, std::size_t limit) {
  Trace trace = TraceReader(text, file).read(limit);
  if (trace.tasks.empty()) reject("{}: the trace has no tasks", file);
  return trace;
}

std::string write_trace(const Trace& trace) {
  std::string out = "arrival_ms,duration_ms,mode,name,pattern,task,urgent\n";
  for (const Trace::Task& task : trace.tasks) {
    for (const Trace::Stage& stage : task.stages) {
      // No time between two rows would join their stages.
      const Duration work = std::max(stage.work, Duration(&stage == &task.stages.back() ? 0 : 1));
      for (const Trace::Claim& claim : stage.claims) {
        out +=
            fmt::format("{},{},{},", task.arrival.count(), &claim == &stage.claims.back() ? work.count() : 0,
                        claim.mode == lock::Mode::shared ? "read" : "write");
        for (const std::string* text : {&task.name, &trace.regions[claim.region].pattern(), &task.id}) {
          append_csv_cell(out, *text);
          out += ',';
        }
        out += task.urgent ? "yes\n" : "no\n";
      }
    }
  }
  return out;
}

}  // namespace interlock::schedule
