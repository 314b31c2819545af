#include "upkeep/prune.hpp"

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <thread>
#include <unordered_set>

#include "base/json.hpp"
#include "store/schema.hpp"

namespace interlock::upkeep {
namespace {

using store::Row;

constexpr std::size_t kRowsAtOnce = 2000;

// A member of a summary, at any depth, or nothing. Parsing a million summaries would take seconds. The quotes
// around a name cannot be in a string, where they would be escaped.
std::string_view member_of(std::string_view summary, std::string_view quoted_name) {
  const std::size_t at = summary.find(quoted_name);
  if (at == std::string_view::npos) return {};
  summary.remove_prefix(at + quoted_name.size());
  return summary.substr(0, value_length(summary));
}

// The pauses let a server's own writes in: SQLite has no queue for its lock.
void erase_slowly(store::Sql& sql, Row keys, std::size_t width, std::span<const store::Table* const> tables,
                  const std::stop_token& stop) {
  while (!keys.empty() && !stop.stop_requested()) {
    const Row part = keys.first(std::min(keys.size(), kRowsAtOnce * width));
    const auto began = std::chrono::steady_clock::now();
    sql.transact([&] {
      for (const store::Table* table : tables) sql.erase(*table, part, width);
    });
    keys = keys.subspan(part.size());
    if (!keys.empty()) std::this_thread::sleep_for(std::chrono::steady_clock::now() - began);
  }
}

}  // namespace

std::vector<std::int64_t> spent_tasks(store::Sql& sql, Time moment) {
  const std::string limit = quote(format_time(moment));  // Times of this form sort as text.
  std::vector<std::int64_t> spent;
  std::unordered_set<std::int64_t> needed;
  bool newest = true;
  // A task refers only to earlier ones.
  sql.query("SELECT * FROM tasks ORDER BY id DESC", {}, [&](Row row) {
    const std::string_view summary = row[2].text;
    const bool is_needed = std::exchange(newest, false) || needed.erase(row[0].integer) > 0;
    if (!is_needed && row[1].integer == 0 && member_of(summary, R"("ended":)") < limit)
      return spent.push_back(row[0].integer);
    for (const char* name : {R"("follows":)", R"("retry_of":)", R"("takes_over":)"}) {
      if (const std::string_view id = member_of(summary, name); !id.empty())
        needed.insert(std::stoll(std::string(id)));
    }
  });
  std::ranges::reverse(spent);
  return spent;
}

void prune(store::Sql& sql, const std::vector<std::int64_t>& tasks, const std::stop_token& stop) {
  if (tasks.empty()) return;
  // Mentions go first, so that no history ever names a task that has gone.
  std::deque<std::string> devices;
  store::Values mentions;
  sql.query("SELECT device, task FROM mentions WHERE task <= $1", {tasks.back()}, [&](Row row) {
    if (!std::ranges::binary_search(tasks, row[1].integer)) return;
    if (devices.empty() || devices.back() != row[0].text) devices.emplace_back(row[0].text);
    mentions.insert(mentions.end(), {devices.back(), row[1]});
  });
  erase_slowly(sql, mentions, 2, std::array{&store::kMentions}, stop);
  erase_slowly(sql, store::Values(tasks.begin(), tasks.end()), 1,
               std::array{&store::kJournal, &store::kTasks}, stop);
  sql.tidy();
}

}  // namespace interlock::upkeep
