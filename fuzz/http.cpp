// The server's side of an HTTP connection. The first byte is the size of the pieces that the rest arrives in.
#include <cassert>
#include <deque>

#include "http/sessions.hpp"

namespace {

using namespace interlock::http;
using Later = std::deque<std::function<void()>>;

class Client final : public Stream {
 public:
  Client(std::string_view bytes, std::size_t piece, Later& later)
      : bytes_(bytes), piece_(piece), later_(later) {}

  void read(std::span<char> room, std::function<void(std::size_t)> done) override {
    const std::size_t size = bytes_.copy(room.data(), std::min(piece_, room.size()));
    bytes_.remove_prefix(size);
    later_.emplace_back([done = std::move(done), size] { done(size); });
  }

  void write(std::string_view head, std::string_view /*body*/, std::function<void(bool)> done) override {
    later_.emplace_back([done = std::move(done), head] { done(head.starts_with("HTTP/1.1 ")); });
  }

  void stop_sending() override {}
  void close() override { bytes_ = {}; }
  bool is_local() const override { return false; }
  std::string peer() override { return "client"; }

 private:
  std::string_view bytes_;
  std::size_t piece_;
  Later& later_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  constexpr std::size_t kBodyLimit = 100;
  if (size == 0) return -1;
  Later later;
  Sessions sessions;
  sessions.set_handler({[](const Request&) { return kBodyLimit; },
                        [&](Request request) {
                          assert(request.fault || request.body.size() <= kBodyLimit);
                          later.emplace_back(
                              [request] { request.connection->respond({.body = request.body}); });
                        }});
  sessions.begin(std::make_unique<Client>(std::string_view(data + 1, size - 1),
                                          1 + static_cast<unsigned char>(data[0]), later));
  for (; !later.empty(); later.pop_front()) later.front()();
  assert(sessions.connections() == 0 && sessions.unanswered() == 0);
  return 0;
}
