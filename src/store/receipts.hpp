#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"
#include "store/sql.hpp"

namespace interlock::store {

inline constexpr std::chrono::hours kReceiptTime{1};

// What to answer if a request is sent again.
struct Receipt {
  std::string key;
  std::string fingerprint;  // Of the request.
  Time written;             // It holds for kReceiptTime from then.
  int status = 0;
  std::string answer;
};

// Nothing if there is none that still holds.
std::optional<Receipt> read_receipt(Sql& sql, std::string_view key, Time now);

// Within a transaction. A receipt replaces any earlier one of its key.
void put_receipts(Sql& sql, std::span<const Receipt* const> receipts);

// Within a transaction. It takes only so many at a time, so as not to hold up the writer.
void erase_lapsed_receipts(Sql& sql, Time now);

}  // namespace interlock::store
