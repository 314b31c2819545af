#include "base/csv.hpp"

#include <csv.h>

#include <algorithm>
#include <set>
#include <span>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock {
namespace {

// Also true of such text behind guards, so that guarding can be undone.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

// Feeds libcsv a line at a time, which gives line numbers and one row in memory.
class CsvReader::Rows {
 public:
  enum class Outcome { row, end, bad_quote };

  Rows(std::string_view text, char separator, std::size_t first_line)
      : separator(separator), rest_(text), next_line_(first_line) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows() { csv_free(&parser_); }

  // A stray quote (19" rack) is text, but a row that runs on to further lines must be quoted properly, or it
  // could swallow the rows after it.
  Outcome read() {
    line = next_line_;
    seen_ = used_ = 0;
    ended_ = false;
    if (rest_.empty()) return Outcome::end;
    csv_set_opts(&parser_, CSV_REPALL_NL);
    while (!rest_.empty() && feed(take_line(rest_)) && feed("\n")) {
      ++next_line_;
      if (ended_) return Outcome::row;
      csv_set_opts(&parser_, CSV_REPALL_NL | CSV_STRICT);
    }
    return Outcome::bad_quote;
  }

  // Up to the last that is not empty.
  std::size_t width() const { return used_; }
  std::span<const std::string> cells() const { return {cells_.data(), std::min(used_, cells_.size())}; }

  const char separator;
  std::size_t line = 0;

 private:
  bool feed(std::string_view bytes) {
    const auto on_cell = [](void* text, std::size_t size, void* self) {
      static_cast<Rows*>(self)->add_cell({static_cast<const char*>(text), size});
    };
    const auto on_row = [](int, void* self) { static_cast<Rows*>(self)->ended_ = true; };
    return csv_parse(&parser_, bytes.data(), bytes.size(), on_cell, on_row, this) == bytes.size();
  }

  void add_cell(std::string_view text) {
    if (seen_ < kMaxCsvColumns) {
      if (seen_ == cells_.size()) cells_.emplace_back();
      cells_[seen_] = text;
    }
    ++seen_;
    if (!trimmed(text).empty()) used_ = seen_;
  }

  csv_parser parser_;
  std::string_view rest_;
  std::size_t next_line_;
  std::vector<std::string> cells_;
  std::size_t seen_ = 0;
  std::size_t used_ = 0;
  bool ended_ = false;
};

std::string column_key(std::string_view name) {
  std::string key;
  for (const char c : lower_case(trimmed(name))) {
    const bool gap = c == ' ' || c == '-' || c == '_' || c == '\n';
    if (!gap || !key.ends_with('_')) key += gap ? '_' : c;
  }
  return key;
}

// Returns rows that stand just before the header.
std::unique_ptr<CsvReader::Rows> CsvReader::find_header(std::string_view text, const Names& required) {
  constexpr std::size_t kMaxHeaderSize = 1 << 20;
  for (std::size_t line = 1; line <= kMaxCsvTitleLines + 1 && !text.empty(); ++line, take_line(text)) {
    std::unique_ptr<Rows> best;
    std::size_t widest = 0;
    for (const char separator : {',', ';', '\t', '|'}) {
      Rows trial(text.substr(0, kMaxHeaderSize), separator, line);
      if (trial.read() != Rows::Outcome::row || trial.width() <= widest) continue;
      const auto present = [&](std::string_view name) {
        return std::ranges::count(trial.cells(), column_key(name), column_key) > 0;
      };
      if (!std::ranges::all_of(required, present)) continue;
      widest = trial.width();
      best = std::make_unique<Rows>(text, separator, line);
    }
    if (best) return best;
  }
  return nullptr;
}

bool CsvReader::has_header(std::string_view text, const Names& required) {
  return find_header(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), required) != nullptr;
}

CsvReader::CsvReader(std::string_view text, std::string_view file, const Names& required)
    : file_(file), rows_(find_header(utf8_text(text, file), required)) {
  if (!rows_) {
    interlock::reject("{}:1: found no header row with the column{} {}", file, required.size() == 1 ? "" : "s",
                      fmt::join(required, ", "));
  }
  rows_->read();
  if (rows_->width() > kMaxCsvColumns)
    reject(fmt::format("more than the limit of {} columns", kMaxCsvColumns));
  std::set<std::string> keys;
  for (std::size_t column = 0; column < rows_->width(); ++column) {
    const std::string& name = header_.emplace_back(trimmed((*this)[column]));
    if (!name.empty() && !keys.insert(column_key(name)).second) {
      reject(fmt::format("two columns are named \"{}\"; rename or remove one", name));
    }
  }
}

CsvReader::~CsvReader() = default;

std::optional<std::size_t> CsvReader::column(std::string_view name) const {
  const auto found = std::ranges::find(header_, column_key(name), column_key);
  return found == header_.end() ? std::nullopt : std::optional<std::size_t>(found - header_.begin());
}

char CsvReader::separator() const { return rows_->separator; }

bool CsvReader::next() {
  while (true) {
    const Rows::Outcome outcome = rows_->read();
    if (outcome == Rows::Outcome::end) return false;
    if (outcome == Rows::Outcome::bad_quote) reject("a quote that opens in this row is not closed properly");
    if (rows_->width() > header_.size()) {
      reject(fmt::format("this row has {} cells but the header has {}; a cell that holds '{}' needs quotes",
                         rows_->width(), header_.size(), separator()));
    }
    if (rows_->width() > 0 && !std::ranges::equal(rows_->cells(), header_, {}, trimmed)) return true;
  }
}

std::string_view CsvReader::operator[](std::size_t column) const {
  if (column >= rows_->cells().size()) return {};
  const std::string_view cell = rows_->cells()[column];
  return cell.starts_with('\'') && looks_like_formula(cell) ? cell.substr(1) : cell;
}

std::size_t CsvReader::line() const { return rows_->line; }

std::string CsvReader::where() const { return fmt::format("{}:{}", file_, line()); }

void CsvReader::reject(std::string_view message) const { interlock::reject("{}: {}", where(), message); }

void append_csv_cell(std::string& out, std::string_view text) {
  const auto special = [](char c) { return c == ',' || c == ';' || c == '"' || (c >= '\t' && c <= '\r'); };
  const bool quoted = std::ranges::any_of(text, special) || trimmed(text).size() != text.size();
  if (quoted) out += '"';
  if (looks_like_formula(text) && !is_exact_number(text)) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
}

}  // namespace interlock
