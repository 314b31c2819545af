#include "http/sessions.hpp"

#include <fmt/format.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace interlock::http {
namespace {

namespace beast = boost::beast::http;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxBacklog = 8 << 20;

Clock::duration time_for(std::size_t bytes) {
  return std::chrono::microseconds(bytes * 1'000'000 / kLeastBytesPerSecond);
}

std::string head_of(const Response& response, std::string_view framing) {
  return fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\n{}X-Content-Type-Options: nosniff\r\n{}\r\n",
                     response.status,
                     beast::obsolete_reason(static_cast<beast::status>(response.status)).to_string(),
                     response.type, framing, response.headers);
}

}  // namespace

// A read is nearly always under way, since a request may wait for hours and its client's death must be
// noticed meanwhile.
class Session final : public Connection, public std::enable_shared_from_this<Session> {
 public:
  Session(std::unique_ptr<Stream> stream, Sessions& all) : stream_(std::move(stream)), all_(all) {}

  void start() {
    place_ = all_.strangers_.insert(all_.strangers_.end(), shared_from_this());
    if (is_local()) trust();
    await_request();
  }

  void respond(Response response) override {
    if (phase_ != Phase::serving) return;
    const auto framing = fmt::format("Content-Length: {}\r\n{}", response.body.size(),
                                     keep_alive_ ? "" : "Connection: close\r\n");
    phase_ = Phase::answering;
    due_ = Clock::now() + kPatience + time_for(response.body.size());
    queued_ += head_of(response, framing);
    if (!head_only_) body_ = std::move(response.body);
    flush();
  }

  void begin_stream(Response start) override {
    if (phase_ != Phase::serving) return;
    phase_ = Phase::streaming;
    earlier_on_close_ = std::exchange(on_close_, nullptr);
    set_owed(false);
    send(head_of(start, "Connection: close\r\n") + start.body);
  }

  void send(std::string_view text) override {
    if (phase_ != Phase::streaming) return;
    if (queued_.size() > kMaxBacklog) return close();
    queued_ += text;
    flush();
  }

  void close() override {
    if (std::exchange(phase_, Phase::closed) == Phase::closed) return;
    const auto self = shared_from_this();
    (trusted_ ? all_.trusted_ : all_.strangers_).erase(place_);
    set_owed(false);
    stream_->close();
    hang_up();
  }

  void on_close(std::function<void()> notify) override {
    on_close_ = std::move(notify);
    if (gone_) hang_up();
  }

  void trust() override {
    if (phase_ != Phase::closed && !std::exchange(trusted_, true))
      all_.trusted_.splice(all_.trusted_.end(), all_.strangers_, place_);
  }

  bool is_local() const override { return stream_->is_local(); }

  const std::string& peer() const override {
    if (peer_.empty()) peer_ = stream_->peer();
    return peer_;
  }

  void drop_if_late(Clock::time_point now) {
    if (!due_ || now < *due_ || (is_local() && phase_ != Phase::leaving)) return;
    phase_ == Phase::reading ? refuse(408, "the request came too slowly") : close();
  }

 private:
  enum class Phase { idle, reading, serving, answering, streaming, leaving, closed };

  void await_request() {
    phase_ = Phase::idle;
    due_ = trusted_ ? std::nullopt : std::optional(Clock::now() + kPatience);
    parser_.emplace();
    parser_->header_limit(kMaxHeader);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    request_ = {};
    parse();
    read();
  }

  void read() {
    const bool has_room = phase_ == Phase::reading || input_.size() < room_.size();
    if (gone_ || !has_room || std::exchange(reading_, true)) return;
    stream_->read(room_, [self = shared_from_this()](std::size_t size) { self->take(size); });
  }

  void take(std::size_t size) {
    reading_ = false;
    if (size == 0) return phase_ == Phase::serving || phase_ == Phase::answering ? hang_up() : close();
    if (phase_ < Phase::streaming) input_.append(room_.data(), size);
    if (phase_ == Phase::reading && parser_->is_header_done())
      due_ = std::min(*due_ + time_for(size), Clock::now() + kPatience);
    parse();
    read();
  }

  void parse() {
    if (phase_ == Phase::idle && !input_.empty()) {
      phase_ = Phase::reading;
      if (!due_) due_ = Clock::now() + kPatience;
    }
    while (phase_ == Phase::reading && !input_.empty()) {
      const bool had_header = parser_->is_header_done();
      boost::system::error_code error;
      input_.erase(0, parser_->put(boost::asio::buffer(input_), error));
      if (error == beast::error::need_more && input_.size() <= kMaxHeader) return;
      if (error == beast::error::header_limit)
        return refuse(431, fmt::format("a request's header may have {} bytes", kMaxHeader));
      if (error == beast::error::body_limit) return refuse_size();
      if (error) return refuse(400, "bad HTTP request: " + error.message());
      if (!had_header) take_header();
      if (phase_ == Phase::reading && parser_->is_done()) hand_over();
    }
  }

  void take_header() {
    const auto& header = parser_->get();
    request_ = {.method = header.method_string().to_string(),
                .target = header.target().to_string(),
                .host = header[beast::field::host].to_string(),
                .origin = header[beast::field::origin].to_string(),
                .authorization = header[beast::field::authorization].to_string(),
                .idempotency_key = header["Idempotency-Key"].to_string(),
                .connection = shared_from_this()};
    // A proxy in front might frame such a body differently.
    if (header.count(beast::field::transfer_encoding) > 0 && !parser_->chunked())
      return refuse(400, "bad HTTP request: the only transfer encoding is chunked");
    if (parser_->is_done()) return;
    body_limit_ = all_.handler_.body_limit(request_);
    if (parser_->content_length().value_or(0) > body_limit_) return refuse_size();
    parser_->body_limit(body_limit_);
    if (!boost::beast::iequals(header[beast::field::expect], "100-continue")) return;
    queued_ += "HTTP/1.1 100 Continue\r\n\r\n";
    flush();
  }

  void refuse_size() { refuse(413, fmt::format("this request's body may have {} bytes", body_limit_)); }

  void refuse(int status, std::string message) {
    request_.fault = {status, std::move(message)};
    input_.clear();
    hand_over();
  }

  void hand_over() {
    phase_ = Phase::serving;
    due_.reset();
    set_owed(true);
    keep_alive_ = !gone_ && !request_.fault && parser_->keep_alive();
    head_only_ = request_.method == "HEAD";
    request_.body = std::move(parser_->get().body());
    request_.connection = shared_from_this();
    all_.handler_.serve(std::exchange(request_, {}));
  }

  void flush() {
    if (queued_.empty() || !sending_.empty()) return;
    sending_.swap(queued_);
    const bool is_answer = phase_ == Phase::answering;
    stream_->write(sending_, body_, [self = shared_from_this(), is_answer](bool whole) {
      self->sending_.clear();
      if (!whole || self->phase_ == Phase::closed) return self->close();
      is_answer ? self->finish_answer() : self->flush();
    });
  }

  void finish_answer() {
    set_owed(false);
    std::string().swap(body_);
    if (gone_) return close();
    if (keep_alive_) return await_request();
    // Closing with input unread would reset the connection, and the client might lose its answer.
    phase_ = Phase::leaving;
    due_ = Clock::now() + std::chrono::seconds(2);
    input_.clear();
    stream_->stop_sending();
    read();
  }

  void set_owed(bool owed) {
    if (std::exchange(owed_, owed) != owed) owed ? ++all_.unanswered_ : --all_.unanswered_;
  }

  // The client may only have stopped sending, so it still gets its answer.
  void hang_up() {
    gone_ = true;
    request_.connection.reset();
    for (auto* notify : {&earlier_on_close_, &on_close_}) {
      if (*notify) std::exchange(*notify, nullptr)();
    }
  }

  std::unique_ptr<Stream> stream_;
  Sessions& all_;
  Sessions::List::iterator place_;
  Phase phase_ = Phase::idle;
  std::optional<Clock::time_point> due_;
  bool trusted_ = false;
  bool reading_ = false;
  bool owed_ = false;
  bool gone_ = false;
  bool keep_alive_ = true;
  bool head_only_ = false;
  std::function<void()> on_close_;
  std::function<void()> earlier_on_close_;  // Set before a stream began, whose own does not replace it.
  mutable std::string peer_;

  std::string input_;
  std::optional<beast::request_parser<beast::string_body>> parser_;
  std::size_t body_limit_ = 0;
  Request request_;

  std::string queued_;
  std::string sending_;
  std::string body_;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): untouched pages are free.
  std::array<char, 16 << 10> room_;
};

void Sessions::begin(std::unique_ptr<Stream> stream) {
  std::make_shared<Session>(std::move(stream), *this)->start();
  if (strangers_.size() > kMaxStrangers) strangers_.front()->close();
}

void Sessions::drop_slow_clients() {
  const Clock::time_point now = Clock::now();
  for (const List& sessions : {strangers_, trusted_}) {  // Copies, since a session may leave its list.
    for (const auto& session : sessions) session->drop_if_late(now);
  }
}

}  // namespace interlock::http
