#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/edit.hpp"
#include "remote/backend.hpp"

namespace interlock::config {

// A device whose configuration is lines, however it is reached.
class Device {
 public:
  virtual ~Device() = default;

  // The running configuration, as the device shows it.
  virtual std::string read() = 0;

  // Runs the commands in configuration mode. Returns what the device said of any that it refused.
  virtual std::string send(const std::vector<std::string>& commands) = 0;

  // Makes the running configuration the one that the device starts with.
  virtual void save() = 0;

  // The command that removes each line, in its section. By default, negation() of it.
  virtual std::vector<Line> negations(const std::vector<Line>& lines);

  // Throws if it is plain beforehand that the edit cannot work.
  virtual void check(const Edit& /*edit*/) {}

  // The running configuration as the write of that name left it, if the device has kept that.
  virtual std::optional<std::string> left_by(const std::string& /*write*/) { return std::nullopt; }
};

// Takes one call through the steps of changing a device's configuration. What it is given must outlive it.
class Editor {
 public:
  Editor(remote::Request& request, device::Reply& reply, Device& device, const Dialect& dialect);

  // The configuration now or, in a dry run, as the steps before would leave it.
  const Configuration& running();

  // In a dry run, what else the steps before have predicted. A proposal passes it on to the next.
  Json& assumed() { return assumed_; }

  bool is_dry_run() const { return request_.call.dry_run; }

  // Fills in the reply to a proposal. `details` is there again for perform().
  void propose(const Edit& edit, Json details = Json::object());
  Json details() const;

  // Only saves the configuration, for a write whose lines cannot be told beforehand. Unless that write comes
  // to learn(), undoing it asks Device::left_by(), and failing that throws rather than change any line.
  void propose_unforeseen();

  // Unique to the proposed write, in letters and digits.
  std::string write_name() const;

  // The configuration as the proposal found it.
  const Configuration& saved();

  // Sends what was proposed, unless the device has changed since, and has `faults` judge what is read back.
  // If all is well it saves the startup configuration. If not, it puts back what was there and throws.
  using Judge = std::function<std::vector<std::string>(const Configuration& after)>;
  const Configuration& perform(const Judge& faults);

  // The footprint() of what has changed.
  Json footprint_since(const Configuration& before);

  // Its lines. Whoever undoes them may not know the secrets in them, so such lines are masked whole from now
  // on.
  LineTest recall(const Json& footprint, const Configuration& before);

  // After a write: adds the lines that it changed to the note `pushed`, which it is given as it stands.
  void learn(Json note);

  // Puts the lines that the proposed write concerned back as they were, as restore() does, and no others.
  void undo();

  // Brings the device to `target`, or throws, and saves the startup configuration. Fills in the reply.
  void restore(const Configuration& target);

  // `text` without secrets: those given by reference, and any password in a configuration command.
  std::string mask(std::string_view text) const;

  remote::Request& request() const { return request_; }
  device::Reply& reply() const { return reply_; }
  const Dialect& dialect() const { return dialect_; }

 private:
  const Configuration& reread();
  std::string_view saved_text() const;
  Json saved_plan() const;
  LineTest lines_of_write();
  std::vector<std::string> commands(const Edit& edit);
  std::string converge(const Configuration& target);
  void save();

  remote::Request& request_;
  device::Reply& reply_;
  Device& device_;
  const Dialect& dialect_;
  Json assumed_;
  std::string shown_;  // The text of running_.
  std::optional<Configuration> running_;
  std::optional<Configuration> saved_;
};

// A device's bytes as ASCII, which JSON and the journal carry unharmed, and back.
std::string to_ascii(std::string_view bytes);
std::string from_ascii(std::string_view ascii);

}  // namespace interlock::config
