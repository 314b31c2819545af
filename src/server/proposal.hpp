#pragma once

#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "engine/requests.hpp"

namespace interlock::server {

// A plan that was solved for somebody to read and approve, and how far its run has got.
class Proposal {
 public:
  // `solution` is what `plan apply --dry-run` or `plan solve` prints.
  explicit Proposal(const Json& solution);

  // Its SFp file, whose name its tasks get.
  std::string file() const { return fmt::format("{}-{}.sfp", name, id); }

  // Call when one of its tasks begins, with the steps that this is given as arguments, and when one moves on.
  void adopt(engine::TaskId task, const std::vector<std::string>& steps);
  void note_state(engine::TaskId task, std::string_view state);

  // Each writes members of the JSON object being written.
  void write_summary(JsonWriter& out) const;
  void write_detail(JsonWriter& out, std::size_t first_step) const;

  std::string id;
  std::string name;
  std::string source;
  std::string author;
  std::string region;  // Its author's, if that was confined.
  Time created;
  std::string state;  // The solver's status, and then running, reached or stopped.
  std::string reason;
  std::string saved;     // For --expect.
  std::string obstacle;  // Why there is no `saved`.
  std::string approver;

 private:
  struct Step {
    std::string members;  // As the solver gave them.
    std::optional<engine::TaskId> task;
  };

  std::vector<Step> steps_;
  std::int64_t waves_;
  Json blame_;
  std::map<std::string, std::size_t> calls_;  // How often each function will run.
  TextMap<std::deque<std::size_t>> unbegun_;  // By text.
  std::map<engine::TaskId, std::string> tasks_;
};

}  // namespace interlock::server
