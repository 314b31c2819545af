#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "device/job.hpp"

namespace interlock::remote {

inline constexpr std::string_view kMask = "********";

constexpr bool is_secret(std::string_view text) { return text.starts_with("secret:"); }

// Resolves one caller's references to secrets, and keeps their values out of text. For one thread at a time.
// Copies, which other threads may use, share what has been resolved, so that a command runs only once.
class Secrets {
 public:
  explicit Secrets(std::shared_ptr<const device::Access> access) : access_(std::move(access)) {}

  // The value that `text` refers to, or `text` itself if it is no reference. Throws an `input` error if the
  // value cannot be had.
  std::string resolve(const std::string& text);

  // `value` with each reference in it resolved. Throws an `input` error, which names `what`, if it holds a
  // value that an import left unresolved.
  Json resolve_all(Json value, std::string_view what);

  // Has mask() hide a value that was not given by reference.
  void hide(const std::string& value);

  // Has mask() hide what the attributes refer to, as far as that can be resolved.
  void hide_referenced(const network::Attributes& attributes);

  // `text` with kMask in place of each value that was resolved or hidden.
  std::string mask(std::string_view text) const;

  const std::set<std::string>& hidden() const { return hidden_; }
  const device::Access& access() const { return *access_; }

 private:
  struct Fetched {
    std::mutex mutex;
    std::map<std::string, std::string> values;
    std::map<std::string, std::string> faults;
  };

  std::string fetch(const std::string& reference) const;

  std::shared_ptr<const device::Access> access_;
  std::shared_ptr<Fetched> fetched_ = std::make_shared<Fetched>();
  std::set<std::string> hidden_;
};

}  // namespace interlock::remote
