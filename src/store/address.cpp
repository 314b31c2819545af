#include "store/address.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "base/error.hpp"
#include "store/libpq.hpp"

namespace interlock::store {

Address::Address(std::string url) : url_(std::move(url)) {
  if (!url_.starts_with("postgresql://") && !url_.starts_with("postgres://"))
    reject("a store's address has the form postgresql://USER@HOST:PORT/DATABASE");
  // libpq would take the rest of such a password for the host, and name that in its messages.
  const std::string_view rest = std::string_view(url_).substr(url_.find("//") + 2);
  const bool stray = rest.find('@') != std::string_view::npos && rest.rfind('@') != rest.find_first_of("@/");
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      stray ? nullptr : PQ(conninfoParse)(url_.c_str(), nullptr), PQ(conninfoFree));
  std::map<std::string, std::string> parts;
  for (const PQconninfoOption* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    if (option->val != nullptr) parts[option->keyword] = option->val;
  }
  if (!options || parts["port"].find_first_not_of("0123456789,") != std::string::npos) {
    reject(
        "the store's address is malformed or has an unknown parameter; in a user's name or password, "
        "write @ as %40, / as %2F and % as %25");
  }
  name_ = fmt::format("postgresql://{}{}{}/{}", parts["host"], parts["port"].empty() ? "" : ":",
                      parts["port"], parts["dbname"]);
}

}  // namespace interlock::store
