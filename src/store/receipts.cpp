#include "store/receipts.hpp"

#include "store/schema.hpp"

namespace interlock::store {
namespace {

std::int64_t stamp_of(Time time) { return time.time_since_epoch().count(); }

}  // namespace

std::optional<Receipt> read_receipt(Sql& sql, std::string_view key, Time now) {
  std::optional<Receipt> receipt;
  sql.query("SELECT * FROM receipts WHERE key = $1", {key}, [&](Row row) {
    if (row[2].integer <= stamp_of(now - kReceiptTime)) return;
    receipt = Receipt{std::string(key), std::string(row[1].text), Time(Duration(row[2].integer)),
                      static_cast<int>(row[3].integer), std::string(row[4].text)};
  });
  return receipt;
}

void put_receipts(Sql& sql, std::span<const Receipt* const> receipts) {
  Values cells;
  for (const Receipt* one : receipts)
    cells.insert(cells.end(), {one->key, one->fingerprint, stamp_of(one->written), one->status, one->answer});
  sql.put(kReceipts, cells);
}

void erase_lapsed_receipts(Sql& sql, Time now) {
  sql.query(
      "DELETE FROM receipts WHERE key IN"
      " (SELECT key FROM receipts WHERE written <= $1 ORDER BY written LIMIT 10000)",
      {stamp_of(now - kReceiptTime)});
}

}  // namespace interlock::store
