#include "server/accounts.hpp"

#include <ranges>

#include "base/digest.hpp"
#include "server/refusal.hpp"

namespace interlock::server {
namespace {

constexpr std::string_view kTokenKey = "token/";
constexpr std::size_t kMostLoansEach = 1000;

// A token is 256 random bits, so a plain hash is enough, and looking one up by its hash leaks nothing in
// time.
std::string hash_of(std::string_view token) { return hex_digest(token); }

std::string new_token() { return "ilk_" + to_hex(random_bytes(32)); }

auto token_records(const network::Inventory& inventory) {
  const auto& resources = inventory.resources();
  return std::ranges::subrange(resources.lower_bound(kTokenKey), resources.end()) |
         std::views::take_while([](const auto& entry) { return entry.first.starts_with(kTokenKey); });
}

std::shared_ptr<Principal> principal_from(std::string name, const Json& grant) {
  auto principal =
      std::make_shared<Principal>(std::move(name), role_named(grant.at("role").get<std::string>()));
  if (grant.contains("region"))
    principal->region = region::Region::from_pattern(grant["region"].get<std::string>());
  if (grant.contains("expires")) principal->expires = parse_time(grant["expires"]);
  return principal;
}

void check_token_name(const std::string& name) {
  const auto fits = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._@-").find(c) != std::string::npos;
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, fits))
    reject("a token's name has 1 to 64 letters, digits and characters of ._@-, unlike {}", quote(name));
}

}  // namespace

Accounts::Accounts(Loop& loop, engine::Engine& engine) : loop_(loop), engine_(engine) {
  reload();
  engine.add_observer([this](engine::TaskId, std::span<const engine::Written> written) {
    const auto is_token = [](const engine::Written& one) {
      return one.subject == network::Subject::resource && one.key.starts_with(kTokenKey);
    };
    if (std::ranges::any_of(written, is_token)) reload();
  });
  engine.add_listener(std::bind_front(&Accounts::follow_task, this));
}

void Accounts::follow_task(engine::TaskId id, std::string_view state) {
  if (state != "waiting" && state != "running") {
    running_.erase(id);
  } else if (auto who = std::dynamic_pointer_cast<const Principal>(engine_.caller_of(id)->permit)) {
    running_.try_emplace(id, std::move(who));
  }
}

void Accounts::end_lapsed_tasks() {
  const auto running = running_;  // Ending a task changes it.
  for (const auto& [id, who] : running) {
    if (!who->is_valid(loop_.now()))
      engine_.abandon(
          id, Error(Error::Kind::refused, fmt::format("the token {} was revoked or has expired", who->name)));
  }
  next_look_ = loop_.after(std::chrono::seconds(1), [this] { end_lapsed_tasks(); });
}

void Accounts::reload() {
  TextMap<std::shared_ptr<Principal>> gone = std::exchange(stored_, {});
  for (const auto& [key, record] : token_records(engine_.inventory())) {
    const std::string hash = record.notes.get_text("sha256").value_or("");
    if (stored_.insert(gone.extract(hash)).inserted) continue;
    stored_[hash] = principal_from(key.substr(kTokenKey.size()), record.attributes.to_json());
    stored_[hash]->token_hash = hash;
  }
  for (const auto& entry : gone) entry.second->revoked = true;
  next_look_ = loop_.after(Duration(0), [this] { end_lapsed_tasks(); });
}

Accounts::Who Accounts::identify(std::string_view token) const {
  const std::string hash = hash_of(token);
  const auto found = stored_.find(hash);
  if (found == stored_.end()) return borrower(hash, false);
  return found->second->is_valid(loop_.now()) ? found->second : nullptr;
}

Accounts::Who Accounts::borrower(const std::string& hash, bool as_code) const {
  const auto found = loans_.find(hash);
  if (found == loans_.end()) return nullptr;
  const auto& [who, purpose, until] = found->second;
  const bool stands =
      (purpose == Purpose::code) == as_code && loop_.now() < until && who->is_valid(loop_.now());
  return stands ? who : nullptr;
}

Async<std::string> Accounts::create(engine::Caller caller, std::string name, Json grant) {
  check_token_name(name);
  const Who planned = principal_from(name, grant);
  if (planned->role == Role::admin && planned->region)
    reject("an admin can make the server run code, so no region could confine one");
  if (planned->region && planned->region->pattern().empty()) reject("a token's region cannot be empty");
  if (!planned->is_valid(loop_.now())) reject("the token would have expired already");
  grant.update({{"created", format_time(loop_.now())}, {"created_by", caller.user}});

  std::string token = new_token();
  network::Change change = {network::Change::Kind::add, network::Subject::resource,
                            std::string(kTokenKey) + name};
  change.after.attributes = network::Attributes::from_json(grant);
  change.after.notes.set("sha256", quote(hash_of(token)));
  if (engine_.inventory().find(change.subject, change.key) != nullptr)
    reject("there is a token named {0} already; `interlock token revoke {0}` removes it", name);
  co_await write(std::move(caller), "token create", std::move(change));
  co_return token;
}

Async<> Accounts::revoke(engine::Caller caller, std::string name) {
  network::Change change = {network::Change::Kind::remove, network::Subject::resource,
                            std::string(kTokenKey) + name};
  if (engine_.inventory().find(change.subject, change.key) == nullptr)
    fail(Error::Kind::not_found, "there is no token named {}", name);
  co_await write(std::move(caller), "token revoke", std::move(change));
}

Async<> Accounts::write(engine::Caller caller, std::string op, network::Change change) {
  const engine::Names keys = {change.key};
  engine::Options options = {
      .name = op, .arguments = {change.key.substr(kTokenKey.size())}, .internal = true};
  const engine::TaskId id = co_await engine_.begin(std::move(options), std::move(caller));
  try {
    engine::Transaction transaction = co_await engine_.enter(id);
    co_await transaction.lock_resources(keys, engine::Mode::exclusive);
    std::vector<network::Change> changes = {std::move(change)};
    co_await transaction.edit(op, std::move(changes));
  } catch (const Error& error) {
    engine_.abandon(id, error);
    throw;
  }
  const std::string report = co_await engine_.commit(id, engine::Detail::summary);
  const Json failure = Json::parse(report).value("failure", Json());
  if (!failure.is_null()) throw Error(error_kind_named(failure.value("kind", "")), failure.at("message"));
}

Json Accounts::list() const {
  Json tokens = Json::array();
  for (const auto& [key, record] : token_records(engine_.inventory()))
    tokens.emplace_back(record.attributes.to_json())["name"] = key.substr(kTokenKey.size());
  return tokens;
}

std::string Accounts::lend(Who who, Purpose purpose, Duration time) {
  std::erase_if(loans_, [&](const auto& entry) { return entry.second.until <= loop_.now(); });
  const auto is_theirs = [&](const auto& entry) { return entry.second.who == who; };
  if (std::cmp_greater_equal(std::ranges::count_if(loans_, is_theirs), kMostLoansEach))
    forbid(fmt::format("{} is signed in {} times already", who->name, kMostLoansEach));
  std::string token = new_token();
  loans_.emplace(hash_of(token), Loan{std::move(who), purpose, loop_.now() + time});
  return token;
}

Accounts::Who Accounts::take_back(std::string_view token, Purpose purpose) {
  const std::string hash = hash_of(token);
  const auto found = loans_.find(hash);
  if (found == loans_.end() || found->second.purpose != purpose) return nullptr;
  Who who = borrower(hash, purpose == Purpose::code);
  loans_.erase(found);
  return who;
}

}  // namespace interlock::server
