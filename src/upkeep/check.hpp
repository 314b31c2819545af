#pragma once

#include "store/sql.hpp"

namespace interlock::upkeep {

// What is wrong with a store, as it is at one moment: what the database itself finds, and each way in which
// rows are malformed or disagree, with a few examples. It reads everything, and changes nothing.
// `passwords` gives the text of secrets.json.
std::vector<std::string> check_store(store::Sql& sql, const std::function<std::string()>& passwords);

}  // namespace interlock::upkeep
