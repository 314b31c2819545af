#pragma once

#include <memory>
#include <string>

#include "base/text.hpp"
#include "engine/engine.hpp"
#include "server/principal.hpp"

namespace interlock::server {

// The tokens that the server honours. A token's hash is a resource in the store, written by a task like any
// other change, so it has an audit trail and reaches backups and standbys. Its text is kept nowhere.
// The tasks that a token began fail when it is revoked or expires.
class Accounts {
 public:
  using Who = std::shared_ptr<const Principal>;

  // What a token that lives only in this server's memory, and stands for another, is for.
  enum class Purpose { code, session, delegate };

  Accounts(Loop& loop, engine::Engine& engine);

  // Null if the token is unknown, revoked or expired.
  Who identify(std::string_view token) const;

  // Returns the token. `grant` has `role`, and may have `region` and `expires`.
  Async<std::string> create(engine::Caller caller, std::string name, Json grant);
  Async<> revoke(engine::Caller caller, std::string name);

  // [{"name", "role", "created", "created_by", "region", "expires"}]
  Json list() const;

  // A token that stands for `who` for a time, and no longer than `who` is valid.
  std::string lend(Who who, Purpose purpose, Duration time);

  // Ends a lent token, and says whom it stood for. Null if it was not lent for that purpose, or has run out.
  Who take_back(std::string_view token, Purpose purpose);

 private:
  struct Loan {
    Who who;
    Purpose purpose;
    Time until;
  };

  void reload();
  void follow_task(engine::TaskId id, std::string_view state);
  void end_lapsed_tasks();
  Who borrower(const std::string& hash, bool as_code) const;
  Async<> write(engine::Caller caller, std::string op, network::Change change);

  Loop& loop_;
  engine::Engine& engine_;
  TextMap<std::shared_ptr<Principal>> stored_;  // By hash.
  TextMap<Loan> loans_;                         // By hash.
  std::map<engine::TaskId, Who> running_;
  Loop::Timer next_look_;
};

}  // namespace interlock::server
