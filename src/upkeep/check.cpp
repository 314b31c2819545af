#include "upkeep/check.hpp"

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "device/library.hpp"
#include "network/link.hpp"
#include "store/schema.hpp"
#include "store/sql_store.hpp"

namespace interlock::upkeep {
namespace {

using store::Row;

bool is_object(std::string_view text) { return text.starts_with('{') && Json::accept(text); }

class Checker {
 public:
  explicit Checker(store::Sql& sql) : sql_(sql) {}

  std::vector<std::string> run(const std::function<std::string()>& passwords) {
    std::vector<std::string> faults = sql_.damage();
    check_records();
    check_tasks();
    sql_.query("SELECT task, entry FROM journal", {}, [&](Row row) {
      if (!Json::accept(row[1].text)) note("tasks with a journal entry that is not JSON", row[0].integer);
    });
    note_each("tasks that have a journal but do not exist",
              "SELECT task FROM journal EXCEPT SELECT id FROM tasks");
    note_each("tasks that a device's history names but that do not exist",
              "SELECT task FROM mentions EXCEPT SELECT id FROM tasks");
    note_each("tasks that are not open but keep devices' saved states",
              "SELECT task FROM saved EXCEPT SELECT id FROM tasks WHERE open = 1");
    note_each("tasks whose journal lacks entries",
              "SELECT id FROM tasks WHERE entries > (SELECT count(*) FROM journal WHERE task = id)");
    check_passwords(Json::parse(passwords(), nullptr, false));
    check_libraries();
    for (const auto& [fault, examples] : found_)
      faults.push_back(fmt::format("{}: {}", fault, list_some(examples)));
    return faults;
  }

 private:
  void note(const std::string& fault, const auto& example) {
    found_[fault].push_back(fmt::to_string(example));
  }

  void note_each(const std::string& fault, std::string_view statement) {
    sql_.query(statement, {}, [&](Row row) { note(fault, row[0].integer); });
  }

  void check_records() {
    for (const store::Table& table : store::kRecords) {
      sql_.query(fmt::format("SELECT * FROM {}", table.name), {}, [&](Row row) {
        if (!is_object(row[1].text) || !is_object(row[2].text))
          note(fmt::format("{} whose record is not JSON", table.name), row[0].text);
      });
    }
    TextSet devices;
    sql_.query("SELECT name FROM devices", {}, [&](Row row) { devices.emplace(row[0].text); });
    sql_.query("SELECT key FROM links", {}, [&](Row row) {
      const Json key = Json::parse(row[0].text, nullptr, false);
      if (!key.is_array() || key.size() != 5) return note("links whose key is malformed", row[0].text);
      const network::Link link = network::Link::from_key(row[0].text);
      if (!devices.contains(link.a_end) || !devices.contains(link.z_end))
        note("links with an end that does not exist", link.label());
    });
  }

  void check_passwords(const Json& passwords) {
    if (!passwords.is_object()) return note("files that are not a JSON object", "secrets.json");
    constexpr std::string_view kStart = "\"secret:store:";
    sql_.query("SELECT name, attributes FROM devices", {}, [&](Row row) {
      const std::string_view text = row[1].text;
      for (std::size_t at = text.find(kStart); at != std::string_view::npos; at = text.find(kStart, at + 1)) {
        if (!is_object(text) || text[at - 1] == '\\') continue;
        const std::string reference = unquote(text.substr(at, value_length(text.substr(at))));
        if (!passwords.contains(reference.substr(kStart.size() - 1)))
          return note("devices with a password that secrets.json lacks", row[0].text);
      }
    });
  }

  void check_tasks() {
    sql_.query("SELECT * FROM tasks", {}, [&](Row row) {
      const std::int64_t id = row[0].integer;
      const bool open = row[1].integer != 0;
      Json summary = Json::parse(row[2].text, nullptr, false);
      if (!summary.is_object() || summary["id"] != id || !summary["library"].is_string())
        return note("tasks whose summary is malformed", id);
      if (open == summary.contains("ended"))
        note("tasks whose summary disagrees on whether they have ended", id);
      if (open) digests_.insert(summary["library"].get<std::string>());
    });
  }

  void check_libraries() {
    sql_.query("SELECT digest FROM versions", {}, [&](Row row) { digests_.emplace(row[0].text); });
    for (const std::string& digest : digests_) {
      if (device::Library(store::read_library(sql_, digest)).digest() != digest)
        note("files of an open task or a version that are missing or altered", digest);
    }
  }

  store::Sql& sql_;
  std::map<std::string, std::vector<std::string>> found_;
  std::set<std::string> digests_;  // Of the libraries that are still needed.
};

}  // namespace

std::vector<std::string> check_store(store::Sql& sql, const std::function<std::string()>& passwords) {
  std::vector<std::string> faults;
  sql.snapshot([&] { faults = Checker(sql).run(passwords); });
  return faults;
}

}  // namespace interlock::upkeep
