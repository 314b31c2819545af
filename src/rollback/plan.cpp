#include "rollback/plan.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace interlock::rollback {
namespace {

struct Entry {
  std::size_t step;
  const Effect* effect;
};

bool edits_store(Kind kind) { return kind == Kind::edit || kind == Kind::observe; }

bool is_switch(Kind kind) { return kind >= Kind::drain && kind <= Kind::unprepare; }

bool closes(const Done& closer, const Done& opener) {
  if (opener.kind == Kind::drain) return closer.kind == Kind::undrain && closer.op == opener.undo;
  return opener.kind == Kind::prepare && closer.kind == Kind::unprepare && closer.op == opener.undo &&
         closer.arguments == opener.arguments;
}

// Adds a step to what one device still needs undone. Tests stay in the list, as they part a drain from its
// undrain.
void add(std::span<const Done> log, std::vector<Entry>& entries, Entry entry) {
  const Done& done = log[entry.step];
  if (is_switch(done.kind) && entry.effect->idle) return;
  const auto opener = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& earlier) {
    const Kind kind = log[earlier.step].kind;
    return !is_switch(done.kind) || writes_device(kind) || (kind == Kind::test && done.kind == Kind::undrain);
  });
  if (opener == entries.rend() || !closes(done, log[opener->step])) {
    entries.push_back(entry);
  } else if (entry.effect->completed) {
    entries.erase(std::next(opener).base());
  }
}

// The step after whose undoing a push is undone: the first of the edits before it. Going on past edits to
// other devices changes nothing for this one, and keeps devices together in one step of the plan.
std::size_t place_of_push(std::span<const Done> log, std::span<const Entry> entries, std::size_t index) {
  while (index > 0 && edits_store(log[entries[index - 1].step].kind)) --index;
  std::size_t place = entries[index].step;
  while (place > 0 && edits_store(log[place - 1].kind)) --place;
  return place;
}

}  // namespace

std::vector<Undo> plan(std::span<const Done> log) {
  std::unordered_map<std::string_view, std::vector<Entry>> by_device;
  for (std::size_t step = 0; step < log.size(); ++step) {
    for (const Effect& effect : log[step].effects) {
      std::vector<Entry>& entries = by_device[effect.device];
      if (entries.empty() || entries.back().step != step) add(log, entries, {step, &effect});
    }
  }

  // Latest place first. At one place, the step itself comes before the pushes that waited for it.
  std::map<std::pair<std::ptrdiff_t, std::size_t>, std::vector<std::string>> ordered;
  for (const auto& [device, entries] : by_device) {
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const std::size_t step = entries[index].step;
      if (log[step].kind == Kind::test) continue;
      const std::size_t place = log[step].kind == Kind::push ? place_of_push(log, entries, index) : step;
      ordered[{-static_cast<std::ptrdiff_t>(place), step}].emplace_back(device);
    }
  }

  std::vector<Undo> undos;
  for (auto& [key, devices] : ordered) {
    std::ranges::sort(devices);
    undos.push_back({key.second, std::move(devices)});
  }
  return undos;
}

}  // namespace interlock::rollback
