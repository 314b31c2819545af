#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cluster/crypto.hpp"
#include "cluster/job_format.hpp"
#include "remote/fence.hpp"
#include "tests/support/errors.hpp"

namespace interlock::cluster {
namespace {

using namespace std::string_literals;
using remote::Fence;
using ::testing::HasSubstr;

TEST(Seal, OpensOnlyWithItsSecretAndUnaltered) {
  const std::string box = seal("key", "plain\0text"s);
  EXPECT_EQ(unseal("key", box), "plain\0text"s);
  EXPECT_EQ(unseal("key", seal("key", "")), "");
  EXPECT_EQ(box.find("plain"), std::string::npos);
  EXPECT_NE(box, seal("key", "plain\0text"s));
  EXPECT_THAT(testing::error_of([&] { unseal("other", box); }), HasSubstr("another key"));
  for (std::size_t at = 0; at < box.size(); ++at) {
    std::string altered = box;
    altered[at] ^= 1;
    EXPECT_THROW(unseal("key", altered), Error);
    EXPECT_THROW(unseal("key", box.substr(0, at)), Error);
  }
}

TEST(Mailbox, AloneOpensItsLetters) {
  const Mailbox mailbox;
  const std::string letter = Mailbox::letter_to(mailbox.address(), "the key");
  EXPECT_EQ(mailbox.open(letter), "the key");
  EXPECT_THROW(Mailbox().open(letter), Error);
  EXPECT_THROW(mailbox.open("short"), Error);
}

TEST(JobFormat, CarriesAnyBytesButNoEnvironment) {
  const auto attributes = network::Attributes::from_text(R"({"a":1})");
  const device::Job job = {
      .action = device::Action::undo,
      .function = {.name = "f",
                   .sets = attributes,
                   .timeout = Duration(7),
                   .reconnect = {{Duration(9), "up"}},
                   .run = {{"any", "x"}}},
      .arguments = {{"n", 1.5}},
      .library = std::make_shared<device::Library>(device::Library::Files{{"a", "b"}}),
      .access =
          std::make_shared<device::Access>(device::Access{"/", {{"simulated", true}}, {{"KEY", "sesame"}}}),
      .calls = {{.device = "r1", .record = {{}, attributes}, .proposal = "\0\xff"s}, {.device = "r2"}}};
  const std::string bytes = encode_job(job);
  EXPECT_EQ(bytes.find("sesame"), std::string::npos);
  const auto [sent, library, settings] = decode_job(bytes);
  EXPECT_EQ(library, job.library->digest());
  EXPECT_EQ(settings, job.access->settings);
  EXPECT_EQ(sent.action, job.action);
  EXPECT_EQ(sent.arguments, job.arguments);
  EXPECT_EQ(sent.function.run, job.function.run);
  EXPECT_EQ(sent.function.reconnect->deadline, Duration(9));
  ASSERT_EQ(sent.calls.size(), 2);
  EXPECT_EQ(sent.calls[0].record, job.calls[0].record);
  EXPECT_EQ(sent.calls[0].proposal, "\0\xff"s);

  const auto replies = decode_replies(
      encode_replies({{.outcome = device::Outcome::unknown, .output = "\xfe", .peers_read = {"a", "b"}}}));
  EXPECT_EQ(replies.at(0).outcome, device::Outcome::unknown);
  EXPECT_EQ(replies.at(0).output, "\xfe");
  EXPECT_THAT(replies.at(0).peers_read, ::testing::ElementsAre("a", "b"));
}

#ifdef __SANITIZE_THREAD__
// TSan holds a signal back until the atomic operation under way has ended.
constexpr long kStepsBeforeHandler = 1;
#else
constexpr long kStepsBeforeHandler = 0;
#endif

// The handler of the lapse only stops its own thread, so no thread can rely on another to end the process.
TEST(Fence, LetsNoThreadTakeAStepAfterAPausePastTheLease) {
  constexpr int kThreads = 3;
  constexpr Duration kLease{300};
  struct Shared {
    std::atomic<int> fenced, stopped;
    std::atomic<long> steps;
  };
  auto* const shared =
      new (::mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
          Shared{};
  const pid_t child = ::fork();
  if (child == 0) {
    static Shared* const kShared = shared;
    const auto on_lapse = [](int) {
      for (++kShared->stopped;;) ::pause();
    };
    Fence::hold_until(Fence::clock() + std::chrono::hours(1), on_lapse);
    for (int i = 0; i < kThreads; ++i) {
      std::thread([&] {
        const Fence fence;
        for (++shared->fenced;;) ++shared->steps;
      }).detach();
    }
    while (shared->fenced < kThreads) std::this_thread::yield();
    Fence::hold_until(Fence::clock() + kLease, on_lapse);
    for (::raise(SIGSTOP);;) ::pause();
  }
  ::waitpid(child, nullptr, WUNTRACED);
  std::this_thread::sleep_for(kLease + Duration(50));
  const long steps = shared->steps;
  ::kill(child, SIGCONT);
  for (int i = 0; i < 3000 && shared->stopped < kThreads; ++i) std::this_thread::sleep_for(Duration(10));
  EXPECT_EQ(shared->stopped, kThreads);
  EXPECT_LE(shared->steps, steps + kThreads * kStepsBeforeHandler);
  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
}

}  // namespace
}  // namespace interlock::cluster
