#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace interlock {

inline constexpr std::size_t kMaxCsvTitleLines = 50;
inline constexpr std::size_t kMaxCsvColumns = 16384;

// How column names are compared: in lower case, with one `_` for each run of spaces, `-` and `_`.
std::string column_key(std::string_view name);

// The rows of a table in UTF-8, as spreadsheets save it: cells separated by comma, semicolon, tab or bar, any
// line ending, and perhaps a byte-order mark, blank rows, a title above the header or the header again.
// Errors are of kind `input`, start with file:line, and quote no cell.
class CsvReader {
 public:
  using Names = std::vector<std::string_view>;

  // The header is the first line that has all the `required` columns. `text` must outlive the reader.
  CsvReader(std::string_view text, std::string_view file, const Names& required);
  ~CsvReader();

  // Whether the constructor would find a header.
  static bool has_header(std::string_view text, const Names& required);

  // The names as written, trimmed. One may be empty; the others have distinct keys.
  const std::vector<std::string>& header() const { return header_; }
  std::optional<std::size_t> column(std::string_view name) const;
  char separator() const;

  // Moves to the next row that has something in it. False at the end.
  bool next();

  // A cell of the current row, which is empty if the row stops short of it. Undoes append_csv_cell's guard.
  std::string_view operator[](std::size_t column) const;

  // Where the current row starts.
  std::size_t line() const;
  std::string where() const;  // "file:line"
  [[noreturn]] void reject(std::string_view message) const;

 private:
  class Rows;
  static std::unique_ptr<Rows> find_header(std::string_view text, const Names& required);

  std::string file_;
  std::unique_ptr<Rows> rows_;
  std::vector<std::string> header_;
};

// Appends one cell, quoted if need be. Text that a spreadsheet would run as a formula gets a ' in front.
void append_csv_cell(std::string& out, std::string_view text);

}  // namespace interlock
