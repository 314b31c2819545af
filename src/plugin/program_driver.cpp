#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <future>
#include <thread>

#include "base/error.hpp"
#include "plugin/driver.hpp"
#include "plugin/program_run.hpp"
#include "remote/fence.hpp"
#include "remote/opposite.hpp"
#include "remote/recipe.hpp"
#include "remote/text.hpp"

namespace interlock::plugin {
namespace {

using device::Action;
using device::Outcome;
using device::Reply;
using remote::Request;
using Command = std::vector<std::string>;

constexpr Duration kLongestRun = std::chrono::hours(24);

// The program holds a lock on this file, which shows that it still runs even to a later server.
Path running_mark(const Request& request) {
  const Path folder = std::filesystem::absolute(request.job.access->workspace) / ".interlock" / "programs";
  std::filesystem::create_directories(folder);
  return folder /
         fmt::format("{}-{:x}.lock", request.call.operation, std::hash<std::string>()(request.call.device));
}

const Json& program_entry(const Request& request, const device::Function& function) {
  const Json& own = request.recipe(function);
  return own.is_null() ? function.run : own;
}

std::string typed_form(const Command& command) {
  std::string line;
  for (const std::string& word : command) {
    line += (remote::is_plain(word, "._/=:,@+-") ? word : remote::shell_quote(word)) + ' ';
  }
  line.back() = '\n';
  return line;
}

void report(const Request& request, const Command& command, const Finished& finished, Reply& reply) {
  constexpr std::size_t kLinesShown = 8;
  reply.output = finished.output;
  if (finished.status == 0) return;
  if (!finished.status) throw remote::NoAnswer(fmt::format("{} was stopped before it ended", command[0]));
  // Masked before it is cut, so that no part of a secret is left.
  const std::string all = request.secrets.mask(finished.output + "\n" + finished.errors);
  const auto lines = remote::split(all, "\r\n");
  fail(Error::Kind::failed, "{} exited with status {}{}{}", command[0], *finished.status,
       lines.empty() ? "" : ":\n",
       fmt::join(std::span(lines).last(std::min(lines.size(), kLinesShown)), "\n"));
}

// Reply::saved is the command that undoes the function, or null.
class Programs final : public remote::Backend {
 public:
  bool needs_links() const override { return true; }

  void serve(Request& request, Reply& reply) override {
    const device::Function& function = request.job.function;
    reply.outcome = Outcome::unchanged;
    switch (request.job.action) {
      case Action::read: {
        const Command command = render(request, function, reply);
        return report(request, command, ProgramRun(request, command, function.name).run(function.timeout),
                      reply);
      }
      case Action::propose:
        return propose(request, reply);
      case Action::perform:
        return write(request, Json::parse(request.call.proposal), function.name, reply);
      case Action::undo:
        if (!remote::is_own_opposite(function)) return undo(request, Json::parse(request.call.saved), reply);
        return remote::with_restored(
            request, [&](Request& restored) { undo(restored, Json::parse(request.call.saved), reply); });
      case Action::probe:
        return probe(request);
      case Action::confirm:
        return;
    }
  }

 private:
  Command render(Request& request, const device::Function& function, Reply& reply) {
    const Json& recipe = program_entry(request, function);
    Json words = recipe.contains("program") ? recipe["program"] : Json();
    if (words.is_string()) words = Json::array({words});
    if (!words.is_array() || words.empty()) {
      reject("functions/{}.yaml must give `program` under `run` as a list of words", function.name);
    }
    Command command;
    for (const Json& word : words) {
      remote::Rendered rendered = templates_.render_text(
          request, word.is_string() ? word.get<std::string>() : to_text(word), remote::Syntax::lines);
      if (request.secrets.mask(rendered.text) != rendered.text && Json(rendered.text) != word) {
        reject(
            "functions/{}.yaml puts a secret in an argument, where any user can see it; the program "
            "finds it in its standard input",
            function.name);
      }
      command.push_back(remote::take_text(std::move(rendered), reply));
    }
    locate_program(request, command);
    return command;
  }

  void propose(Request& request, Reply& reply) {
    const device::Function& function = request.job.function;
    const Command command = render(request, function, reply);
    Json inverse;
    if (const device::Function* opposite = remote::opposite_of(request))
      inverse = render(request, *opposite, reply);
    if (remote::is_own_opposite(function))
      inverse = remote::render_restored(request,
                                        [&](Request& restored) { return render(restored, function, reply); });
    reply.commands = typed_form(command);
    reply.proposal = to_text(command);
    reply.saved = to_text(inverse);
    reply.outcome = remote::stands_already(request) ? Outcome::unchanged : Outcome::changed;
  }

  static void undo(Request& request, const Json& command, Reply& reply) {
    if (command.is_null()) return;
    reply.commands = typed_form(command);
    write(request, command, request.job.function.undo, reply);
  }

  // A program that is overdue is left to end, since killing it would not stop what it began on the device.
  static void write(Request& request, const Command& command, const std::string& function, Reply& reply) {
    const Path mark = running_mark(request);
    auto run = std::make_unique<ProgramRun>(request, command, function);
    run->hold(mark);
    std::packaged_task<Finished()> task([run = std::move(run)] {
      const remote::Fence fence;
      return run->run(kLongestRun);
    });
    std::future<Finished> finished = task.get_future();
    request.sent = true;
    std::thread(std::move(task)).detach();
    if (finished.wait_until(request.deadline) == std::future_status::timeout) {
      throw remote::NoAnswer(fmt::format("{} is still running after {} s", command[0],
                                         to_seconds(request.job.function.timeout)));
    }
    std::filesystem::remove(mark);
    report(request, command, finished.get(), reply);
    reply.outcome = Outcome::changed;
  }

  static void probe(const Request& request) {
    const Path mark = running_mark(request);
    const Descriptor file(::open(mark.c_str(), O_RDONLY | O_CLOEXEC));
    if (file && ::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
      fail(Error::Kind::failed, "its program is still running, and holds {}", mark.string());
    }
    if (!remote::Fence::raised()) {
      std::filesystem::remove(mark);
    } else if (!file) {
      fail(Error::Kind::failed, "its program may have been started on another of the team's machines");
    }
  }

  remote::Templates templates_;
};

}  // namespace

bool runs_program(const device::Function& function, const network::Attributes& attributes,
                  const device::Access& access) {
  if (function.run.empty()) return false;
  const device::Job job;
  const device::Call call;
  remote::Secrets secrets(std::shared_ptr<const device::Access>(std::shared_ptr<void>(), &access));
  return program_entry({job, call, secrets, remote::Endpoint("", attributes, access, secrets)}, function)
      .contains("program");
}

std::unique_ptr<device::Driver> make_program_driver() {
  return remote::make_driver(std::make_unique<Programs>());
}

}  // namespace interlock::plugin
