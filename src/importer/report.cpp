#include "importer/report.hpp"

namespace interlock::importer {
namespace {

using network::Subject;

constexpr std::array<std::string_view, 4> kOutcomeNames = {"added", "updated", "removed", "unchanged"};

void write_notices(JsonWriter& out, const std::vector<formats::Notice>& notices) {
  out.open('[');
  for (const auto& [what, why] : notices)
    out.open('{').key("what").string(what).key("why").string(why).close('}');
  out.close(']');
}

}  // namespace

JsonWriter& Report::open_change(Subject subject, std::string_view name, Outcome outcome) {
  ++counts_[static_cast<std::size_t>(subject)][outcome];
  changes_.open('{').key("change").string(kOutcomeNames[outcome]);
  return changes_.key(subject == Subject::device ? "device" : "link").string(name);
}

void Report::added(Subject subject, std::string_view name, const network::Attributes& attributes) {
  open_change(subject, name, kAdded);
  if (preview_) changes_.key("after").raw(attributes.text());
  changes_.close('}');
}

void Report::removed(Subject subject, std::string_view name) {
  open_change(subject, name, kRemoved).close('}');
}

void Report::merged(Subject subject, std::string_view name, std::string_view old_name,
                    const network::Attributes& before, const network::Attributes& patch) {
  if (patch.empty() && name == old_name) {
    ++counts_[static_cast<std::size_t>(subject)][kUnchanged];
    return;
  }
  open_change(subject, name, kUpdated);
  if (name != old_name) changes_.key("was").string(old_name);
  changes_.key("before").raw(before.inverse_of(patch).text()).key("after").raw(patch.text()).close('}');
}

void Report::note_unresolved(const std::string& what, const network::Attributes& reasons) {
  for (const auto& reason : reasons)
    unresolved.push_back(
        {what, fmt::format("`{}`: {}", reason.name(), formats::JsonView(reason.value).text())});
}

std::string Report::finish() {
  JsonWriter out;
  out.open('{');
  for (const Subject subject : {Subject::device, Subject::link}) {
    out.key(subject == Subject::device ? "devices" : "links").open('{');
    for (std::size_t outcome = 0; outcome < kOutcomeNames.size(); ++outcome) {
      out.key(kOutcomeNames[outcome]).number(counts_[static_cast<std::size_t>(subject)][outcome]);
    }
    out.close('}');
  }
  write_notices(out.key("kept"), kept);
  write_notices(out.key("skipped"), skipped);
  write_notices(out.key("unresolved"), unresolved);
  write_notices(out.key("warnings"), warnings);
  return out.key("changes").raw(changes_.close(']').take()).close('}').take();
}

}  // namespace interlock::importer
