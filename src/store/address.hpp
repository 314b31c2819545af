#pragma once

#include <string>

namespace interlock::store {

// Where a PostgreSQL database is, and how to log in to it.
class Address {
 public:
  // Throws an `input` error, which repeats none of it, unless `url` is a postgresql:// URL.
  explicit Address(std::string url);

  // May hold a password.
  const std::string& url() const { return url_; }

  // Only the hosts, the ports and the database.
  const std::string& name() const { return name_; }

 private:
  std::string url_;
  std::string name_;
};

}  // namespace interlock::store
