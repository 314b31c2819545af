#include "server/replays.hpp"

#include "base/error.hpp"
#include "server/refusal.hpp"

namespace interlock::server {
namespace {

constexpr std::chrono::hours kReplayTime{1};
constexpr std::size_t kMostReplayBytes = 64 << 20;
constexpr std::size_t kLongestKey = 255;

std::size_t cost_of(const http::Response& response) { return response.body.size() + 2 * kLongestKey; }

}  // namespace

bool Replays::begin(const Sender& sender, const http::Request& request) {
  if (request.idempotency_key.size() > kLongestKey)
    reject("an Idempotency-Key may have {} bytes", kLongestKey);
  forget_old();
  const std::hash<std::string> hash;
  const std::size_t fingerprint = hash(request.target) * 31 + hash(request.body);
  const auto [place, fresh] = entries_.try_emplace({sender, request.idempotency_key}, Entry{fingerprint});
  Entry& entry = place->second;
  if (fresh) return true;
  if (entry.fingerprint != fingerprint)
    throw Refusal(422, "this Idempotency-Key was used for another request");
  entry.response ? request.connection->respond(*entry.response) : entry.waiting.push_back(request.connection);
  return false;
}

void Replays::finish(const Sender& sender, const std::string& key, const http::Response& response) {
  const auto place = entries_.find({sender, key});
  for (const auto& connection : std::exchange(place->second.waiting, {})) connection->respond(response);
  if (response.status == 503) {  // Worth trying again.
    entries_.erase(place);
    return;
  }
  place->second.response = response;
  answered_.emplace_back(loop_.now(), place);
  bytes_ += cost_of(response);
}

void Replays::forget_old() {
  while (!answered_.empty() &&
         (bytes_ > kMostReplayBytes || loop_.now() - answered_.front().first > kReplayTime)) {
    bytes_ -= cost_of(*answered_.front().second->second.response);
    entries_.erase(answered_.front().second);
    answered_.pop_front();
  }
}

}  // namespace interlock::server
