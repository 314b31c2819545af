#include "config/editor.hpp"

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/footprint.hpp"
#include "config/guard.hpp"
#include "remote/text.hpp"

namespace interlock::config {
namespace {

using device::Outcome;

// Parts the configuration in Reply::saved from the write's plan. to_ascii() never gives it.
constexpr std::string_view kBeforePlan = "%%";

std::string as_text(const std::vector<std::string>& commands) {
  return commands.empty() ? "" : fmt::format("{}\n", fmt::join(commands, "\n"));
}

// A write and its undo must mask the same secrets, or the undo would not know the write's lines.
void hide_given_secrets(remote::Request& request) {
  request.secrets.hide_referenced(request.call.record.attributes);
  request.secrets.hide_referenced(network::Attributes::from_json(request.job.arguments));
}

}  // namespace

std::vector<Line> Device::negations(const std::vector<Line>& lines) {
  std::vector<Line> negated;
  std::ranges::transform(lines, std::back_inserter(negated), negation);
  return negated;
}

Editor::Editor(remote::Request& request, device::Reply& reply, Device& device, const Dialect& dialect)
    : request_(request),
      reply_(reply),
      device_(device),
      dialect_(dialect),
      assumed_(request.call.assumed.empty() ? Json::object() : Json::parse(request.call.assumed)) {}

const Configuration& Editor::running() {
  if (running_) return *running_;
  if (!assumed_.contains("running")) return reread();
  shown_ = from_ascii(assumed_["running"].get<std::string>());
  return running_.emplace(Configuration::parse(shown_, dialect_.noise));
}

const Configuration& Editor::reread() {
  shown_ = device_.read();
  return running_.emplace(Configuration::parse(shown_, dialect_.noise));
}

std::vector<std::string> Editor::commands(const Edit& edit) {
  std::vector<Line> lines = device_.negations(edit.removals);
  lines.insert(lines.end(), edit.additions.begin(), edit.additions.end());
  return commands_for(lines, dialect_);
}

std::string Editor::mask(std::string_view text) const { return request_.secrets.mask(mask_passwords(text)); }

void Editor::propose(const Edit& edit, Json details) {
  if (!edit.empty()) device_.check(edit);
  const std::string text = as_text(commands(edit));
  details["commands"] = to_ascii(text);
  reply_.outcome = edit.empty() ? Outcome::unchanged : Outcome::changed;
  reply_.commands = mask_passwords(text);
  running();
  Json plan = {{"write", remote::random_word()}, {"lines", Json::array()}};
  for (const Line& line : edit.gone) plan["lines"].push_back(to_ascii(mask(line)));
  for (const Line& line : edit.additions) plan["lines"].push_back(to_ascii(mask(line)));
  reply_.saved = fmt::format("{}{}{}", to_ascii(shown_), kBeforePlan, to_text(plan));
  reply_.proposal = to_text(details);
  if (!is_dry_run()) return;
  assumed_["running"] = to_ascii(edit.applied_to(running()).text());
  reply_.predicted = to_text(assumed_);
}

void Editor::propose_unforeseen() {
  propose({});
  reply_.saved =
      fmt::format("{}{}{}", to_ascii(shown_), kBeforePlan, to_text({{"write", remote::random_word()}}));
}

std::string_view Editor::saved_text() const {
  return std::string_view(request_.call.saved).substr(0, request_.call.saved.find(kBeforePlan));
}

Json Editor::saved_plan() const {
  return Json::parse(request_.call.saved.substr(saved_text().size() + kBeforePlan.size()));
}

std::string Editor::write_name() const { return saved_plan().at("write"); }

Json Editor::footprint_since(const Configuration& before) {
  hide_given_secrets(request_);
  return footprint(before, running(), [&](std::string_view line) { return mask(line); });
}

LineTest Editor::recall(const Json& footprint, const Configuration& before) {
  const LineTest secret = held_secret(footprint);
  for (const Line& line : differing_lines(before, running())) {
    if (secret(line) && mask(line) == line) request_.secrets.hide(std::string(text_of(line)));
  }
  return in_footprint(footprint);
}

void Editor::learn(Json note) {
  const Json lines = footprint_since(saved());
  // A write that was planned to do nothing needs no record, and should leave the store as it is.
  const Json earlier = request_.call.record.notes.get("pushed");
  const Json plan = saved_plan();
  if (!plan.contains("lines") || !plan["lines"].empty()) {
    note["last"] = {{"write", plan["write"]}, {"lines", lines}};
  } else if (earlier.contains("last")) {
    note["last"] = earlier["last"];
  }
  reply_.learnt.notes.set("pushed", to_text(note));
}

LineTest Editor::lines_of_write() {
  const Json plan = saved_plan();
  const Json note = request_.call.record.notes.get("pushed");
  std::vector<Line> planned;
  for (const Json& line : plan.value("lines", Json::array()))
    planned.push_back(from_ascii(line.get<std::string>()));
  if (note.contains("last") && note["last"].at("write") == plan.at("write")) {
    return [this, changed = recall(note["last"].at("lines"), saved()),
            exact = LineSet(planned.begin(), planned.end())](const Line& line) {
      return exact.contains(mask(line)) || changed(line);
    };
  }
  if (plan.contains("lines")) return in_reach_of(planned, running());
  if (const auto left = device_.left_by(write_name())) {
    return [this, after = Configuration::parse(*left, dialect_.noise)](const Line& line) {
      return after.has(line) != saved().has(line);
    };
  }
  std::vector<std::string> doubts;
  for (const Line& line : differing_lines(saved(), running()))
    doubts.push_back(mask(fmt::format("`{}` was {}", label(line), saved().has(line) ? "removed" : "added")));
  if (doubts.empty()) return [](const Line&) { return false; };
  fail(
      Error::Kind::failed,
      "the step left no record of what it changed, so these may be changes by hand, and were left alone: {}. "
      "Take them back and roll back again, or release the device",
      list_some(doubts));
}

void Editor::undo() {
  hide_given_secrets(request_);
  const LineTest concerned = lines_of_write();
  restore(without_write(running(), saved(), concerned, dialect_));
}

Json Editor::details() const { return Json::parse(request_.call.proposal); }

const Configuration& Editor::saved() {
  if (saved_) return *saved_;
  if (request_.call.saved.empty()) fail(Error::Kind::failed, "no configuration was saved for this step");
  return saved_.emplace(Configuration::parse(from_ascii(saved_text()), dialect_.noise));
}

const Configuration& Editor::perform(const Judge& faults) {
  const Configuration& before = saved();
  const std::string shown = device_.read();
  if (to_ascii(shown) != saved_text() && Configuration::parse(shown, dialect_.noise) != before) {
    fail(Error::Kind::failed,
         "its configuration changed after the commands were worked out; nothing was sent");
  }
  const std::string text = from_ascii(details().at("commands").get<std::string>());
  reply_.outcome = text.empty() ? Outcome::unchanged : Outcome::changed;
  if (text.empty()) return running_.emplace(before);

  request_.sent = true;
  reply_.commands = mask_passwords(text);
  const auto lines = remote::split(text, "\n");
  std::string fault = device_.send({lines.begin(), lines.end()});
  reread();
  if (fault.empty()) fault = list_some(faults(*running_));
  if (!fault.empty()) {
    const bool restored = converge(before).empty();
    fail(Error::Kind::failed, "the device did not take the change, and {}: {}",
         restored ? "its configuration was put back" : "is left with a part of it", mask_passwords(fault));
  }
  save();
  return *running_;
}

// A command can have effects beyond its own line, so this goes on from what is read back. Returns what is
// left.
std::string Editor::converge(const Configuration& target) {
  constexpr int kMostPasses = 4;
  std::string refusal;
  for (int pass = 0;; ++pass) {
    const std::vector<std::string> needed = commands(difference(*running_, target, dialect_));
    if (needed.empty()) return "";
    if (pass == kMostPasses)
      return mask_passwords(fmt::format("it still needs\n{}{}", as_text(needed), refusal));
    request_.sent = true;
    reply_.commands += mask_passwords(as_text(needed));
    refusal = device_.send(needed);
    reread();
  }
}

void Editor::restore(const Configuration& target) {
  const Configuration before = running();
  if (const std::string left = converge(target); !left.empty()) {
    fail(Error::Kind::failed, "the saved configuration could not be restored: {}", left);
  }
  reply_.outcome =
      reply_.outcome == Outcome::changed || *running_ != before ? Outcome::changed : Outcome::unchanged;
  save();
}

void Editor::save() {
  if (!request_.endpoint.flag("save").value_or(true)) return;
  request_.sent = true;
  device_.save();
}

std::string to_ascii(std::string_view bytes) {
  std::string ascii;
  for (const char c : bytes) {
    if (c == '%' || (c & 0x80) != 0) {
      fmt::format_to(std::back_inserter(ascii), "%{:02x}", static_cast<unsigned char>(c));
    } else {
      ascii += c;
    }
  }
  return ascii;
}

std::string from_ascii(std::string_view ascii) {
  std::string bytes;
  for (std::size_t at = 0; at < ascii.size(); ++at) {
    auto byte = static_cast<unsigned char>(ascii[at]);
    if (byte == '%' && at + 2 < ascii.size()) {
      std::from_chars(&ascii[at + 1], &ascii[at + 1] + 2, byte, 16);
      at += 2;
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace interlock::config
