#include "server/replays.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "server/refusal.hpp"

namespace interlock::server {
namespace {

constexpr std::size_t kMostReplayBytes = 64 << 20;
constexpr std::size_t kEntryBytes = 512;
constexpr std::size_t kLongestKey = 255;
constexpr std::size_t kLongestStoredAnswer = 64 << 10;
constexpr std::size_t kMostWaiting = 4;

// Long enough for a small task's commit to come, and take the receipt along under its own sync.
constexpr Duration kReceiptPause{5};

constexpr const char* kInDoubt =
    "the server stopped while it was serving the request with this Idempotency-Key, which may have taken "
    "effect; see what became of it, and use a new key to send it again";
constexpr const char* kAnswerNotKept =
    "the request with this Idempotency-Key was carried out, but its answer was too secret or too long to "
    "store";

std::size_t cost_of(const http::Response& response) { return response.body.size() + kEntryBytes; }

bool is_worth_trying_again(const http::Response& response) { return response.status == 503; }

http::Response failure_saying(const char* message) {
  return error_response(Error(Error::Kind::failed, message));
}

// A client that keeps timing out and asking again must not use up the sockets.
void add_waiter(std::vector<std::shared_ptr<http::Connection>>& waiting,
                std::shared_ptr<http::Connection> connection) {
  waiting.push_back(std::move(connection));
  if (waiting.size() <= kMostWaiting) return;
  waiting.front()->respond(
      error_response(Error(Error::Kind::unavailable, "this request has been sent again since")));
  waiting.erase(waiting.begin());
}

void require_same_request(std::string_view first, std::string_view again) {
  if (first != again) throw Refusal(422, "this Idempotency-Key was used for another request");
}

}  // namespace

Replays::~Replays() {
  if (next_write_) write_receipts();
}

std::optional<std::string> Replays::begin(const Principal& sender, const http::Request& request,
                                          Replay replay, std::optional<engine::TaskId> task) {
  const std::string& key = request.idempotency_key;
  if (key.size() > kLongestKey) reject("an Idempotency-Key may have {} bytes", kLongestKey);
  forget_old();
  std::string name = hex_digest(fmt::format("{}\n{}\n{}", sender.name, sender.token_hash, key));
  // With the key in it, which is not stored, the fingerprint is no help in guessing a password in the body.
  std::string fingerprint =
      hex_digest(fmt::format("{}\n{}\n{}", key, request.target, hex_digest(request.body)));

  if (const auto found = entries_.find(name); found != entries_.end()) {
    Entry& entry = found->second;
    require_same_request(entry.fingerprint, fingerprint);
    entry.response ? request.connection->respond(*entry.response)
                   : add_waiter(entry.waiting, request.connection);
    return std::nullopt;
  }
  if (auto receipt = replay == Replay::none ? std::nullopt : store_.receipt(name, loop_.now())) {
    require_same_request(receipt->fingerprint, fingerprint);
    request.connection->respond({receipt->status, std::move(receipt->answer)});
    return std::nullopt;
  }
  entries_.emplace(name, Entry{std::move(fingerprint), replay, task});
  return name;
}

Async<> Replays::prepare(std::string name) {
  const auto place = entries_.find(name);
  const Replay replay = place->second.replay;
  if (replay == Replay::none) co_return;
  enclose_receipt(*place, failure_saying(kInDoubt), loop_.now());
  if (replay == Replay::enclosed_receipt) co_return;
  auto written = write_receipts();
  const std::optional<std::string> failure = co_await written;
  if (failure) fail(Error::Kind::unavailable, "cannot write to the store: {}", *failure);
}

Async<> Replays::finish(std::string name, const http::Response& response) {
  const auto place = entries_.find(name);
  Entry& entry = place->second;
  if (entry.replay != Replay::none) {
    enclose_answer(*place, response);
    if (entry.replay != Replay::enclosed_receipt) {
      auto written = write_receipts();
      co_await written;  // If that fails, a later server has the request in doubt.
    } else if (!next_write_) {
      next_write_ = loop_.after(kReceiptPause, [this] { write_receipts(); });
    }
  }
  for (const auto& connection : std::exchange(entry.waiting, {})) connection->respond(response);
  if (is_worth_trying_again(response)) {
    entries_.erase(place);
    co_return;
  }
  entry.response = response;
  answered_.emplace_back(loop_.now(), place);
  bytes_ += cost_of(response);
}

void Replays::enclose_receipt(const Entries::value_type& entry, const http::Response& response,
                              Time written) {
  store_.enclose({entry.first, entry.second.fingerprint, written, response.status, response.body});
}

void Replays::enclose_answer(const Entries::value_type& entry, const http::Response& response) {
  // Bad input did nothing, and its message may quote it. These get a receipt that has lapsed from the start.
  if (is_worth_trying_again(response) || response.status == 400) return enclose_receipt(entry, {}, Time());
  const bool is_secret = entry.second.replay == Replay::blank_receipt && response.status == 200;
  const bool is_kept = !is_secret && response.body.size() <= kLongestStoredAnswer;
  enclose_receipt(entry, is_kept ? response : failure_saying(kAnswerNotKept), loop_.now());
}

Pending<std::optional<std::string>> Replays::write_receipts() {
  static const store::Batch kNothingElse;
  next_write_.reset();
  Pending<std::optional<std::string>> written(loop_);
  store_.write(kNothingElse, written.deliverer());
  return written;
}

void Replays::forget_old() {
  const auto has_lapsed = [&] { return loop_.now() - answered_.front().first > store::kReceiptTime; };
  for (; !answered_.empty() && (bytes_ > kMostReplayBytes || has_lapsed()); answered_.pop_front()) {
    const Entries::iterator place = answered_.front().second;
    Entry& entry = place->second;
    bytes_ -= cost_of(*entry.response);
    if (entry.task && entry.replay == Replay::none && !has_lapsed()) {
      entry.response.emplace(failure_saying(kAnswerNotKept));
      unanswerable_[*entry.task].push_back(place);
    } else {
      entries_.erase(place);
    }
  }
  std::erase_if(unanswerable_, [&](const auto& of_task) {
    if (engine_.caller_of(of_task.first) != nullptr) return false;
    for (const auto place : of_task.second) entries_.erase(place);
    return true;
  });
}

}  // namespace interlock::server
