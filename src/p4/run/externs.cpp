// The externs that do not depend on how an architecture moves packets.
#include <algorithm>

#include "base/error.hpp"
#include "p4/run/hashes.hpp"
#include "p4/run/switch.hpp"

namespace interlock::p4 {
namespace {

Integer hash_of(std::string_view algorithm, std::string_view bytes) {
  const std::uint64_t hash = hash_by(algorithm, bytes);
  return (Integer(static_cast<std::int64_t>(hash >> 32)) << 32) +
         static_cast<std::int64_t>(hash & 0xFFFFFFFF);
}

Integer in_range(const Integer& hash, const Integer& base, const Integer& count) {
  return count ? base + hash % count : base;
}

Integer green(const Type& colour) {
  if (colour.decl == nullptr) return 0;
  return std::ranges::find(colour.decl->members, "GREEN", &Decl::name) - colour.decl->members.begin();
}

}  // namespace

std::string bytes_of(const Value& value, const Type& type) {
  BitWriter writer;
  writer.append(value, type);
  return writer.bytes();
}

std::string_view member_name(const Integer& value, const Type& enumeration) {
  return enumeration.decl == nullptr ? "" : enumeration.decl->members.at(value.clamped())->name;
}

Integer Switch::draw(const Integer& low, const Integer& high) {
  Integer number;
  while (number.bit_length() < high.bit_length() + 32)
    number = (number << 32) + static_cast<std::int64_t>(random_() >> 32);
  return in_range(number, low, high - low + 1);
}

void Switch::define_state() {
  const auto setting = [this](const ExternCall& call, std::size_t index) -> const Value* {
    const Argument* argument = argument_at(*call.object->construction, index);
    return argument == nullptr
               ? nullptr
               : &memory(*call.object).settings[argument - call.object->construction->arguments.data()];
  };
  // An index past the end reads a default value and writes nothing.
  const auto holds = [=](const ExternCall& call, const Integer& index) {
    return setting(call, 0) != nullptr && index < setting(call, 0)->number;
  };
  const auto read = [=, this](const ExternCall& call, const Integer& index, const Type& type) {
    const auto& cells = memory(*call.object).cells;
    if (const auto cell = cells.find(index); cell != cells.end()) return cell->second;
    return setting(call, 1) != nullptr ? *setting(call, 1) : default_value(type);
  };
  const auto write = [=, this](ExternCall& call) {
    if (holds(call, call.number(0))) memory(*call.object).cells[call.number(0)] = call.values.at(1);
  };
  const auto count = [=, this](ExternCall& call) {
    if (!holds(call, call.number(0))) return;
    Count& cell = memory(*call.object).counts[call.number(0)];
    ++cell.packets;
    cell.bytes += machine_.input.whole().size();
  };
  machine_.define("register.read",
                  [=](ExternCall& call) { call.values[0] = read(call, call.number(1), *call.types[0]); });
  machine_.define("Register.read",
                  [=](ExternCall& call) { call.result = read(call, call.number(0), *call.result_type); });
  for (const char* name : {"register.write", "Register.write"}) machine_.define(name, write);
  for (const char* name : {"counter.count", "Counter.count"}) machine_.define(name, count);
  // Every entry of a table counts its hits, whether or not the table has a direct counter.
  ignore({"direct_counter.count", "DirectCounter.count", "digest", "Digest.pack", "log_msg"});
  // Meters have no rates, so they pass all packets.
  for (const char* name : {"meter.execute_meter", "direct_meter.read"})
    machine_.define(name, [](ExternCall& call) { call.values.at(call.values.size() - 1) = {}; });
  for (const char* name :
       {"Meter.execute", "Meter.dpdk_execute", "DirectMeter.execute", "DirectMeter.dpdk_execute"}) {
    machine_.define(name, [](ExternCall& call) { call.result.number = green(*call.result_type); });
  }
  machine_.define("random",
                  [this](ExternCall& call) { call.values[0].number = draw(call.number(1), call.number(2)); });
  machine_.define("Random.read", [this](ExternCall& call) {
    const std::vector<Value>& ends = memory(*call.object).settings;
    call.result.number =
        draw(std::min(ends.at(0).number, ends.at(1).number), std::max(ends[0].number, ends[1].number));
  });
  machine_.define("packet_in.length",
                  [this](ExternCall& call) { call.result.number = std::ssize(machine_.input.whole()); });
  for (const char* name : {"assert", "assume"}) {
    machine_.define(name, [](ExternCall& call) {
      if (!call.number(0)) reject("this does not hold for the packet");
    });
  }
}

void Switch::define_hashes() {
  const auto data = [](const ExternCall& call, std::size_t index) {
    return bytes_of(call.values.at(index), *call.types[index]);
  };
  const auto algorithm = [this](const ExternCall& call) {
    return member_name(memory(*call.object).settings.at(0).number,
                       *call.object->construction->arguments[0].type);
  };
  machine_.define("hash", [=](ExternCall& call) {
    call.values[0].number = in_range(hash_of(member_name(call.number(1), *call.types[1]), data(call, 3)),
                                     call.number(2), call.number(4));
  });
  machine_.define("Hash.get_hash", [=](ExternCall& call) {
    const bool ranged = call.values.size() == 3;
    // Unlike v1model's, this hash fills its data up to whole bytes at the front.
    const std::size_t index = ranged ? 1 : 0;
    BitWriter padded;
    padded.append(0, -call.types.at(index)->max_bits & 7);
    padded.append(call.values[index], *call.types[index]);
    const Integer hash = hash_of(algorithm(call), padded.bytes());
    call.result.number = ranged ? in_range(hash, call.number(0), call.number(2)) : hash;
  });
  machine_.define("Checksum16.get",
                  [=](ExternCall& call) { call.result.number = hash_of("csum16", data(call, 0)); });

  // These objects keep their state in their first cell: the sum so far, or for Checksum the bytes as its
  // parts.
  const auto state = [this](const ExternCall& call) -> Value& { return memory(*call.object).cells[0]; };
  for (const char* name : {"Checksum.clear", "InternetChecksum.clear"})
    machine_.define(name, [=](ExternCall& call) { state(call) = {}; });
  machine_.define("Checksum.update", [=](ExternCall& call) {
    for (const char byte : data(call, 0)) state(call).parts.push_back({byte});
  });
  machine_.define("Checksum.get", [=](ExternCall& call) {
    std::string bytes;
    for (const Value& byte : state(call).parts) bytes += static_cast<char>(byte.number.clamped());
    call.result.number = hash_of(algorithm(call), bytes);
  });
  machine_.define("InternetChecksum.add", [=](ExternCall& call) {
    state(call).number = ones_complement_sum(data(call, 0), state(call).number.clamped());
  });
  machine_.define("InternetChecksum.subtract", [=](ExternCall& call) {
    state(call).number = ones_complement_sum(data(call, 0), state(call).number.clamped() ^ 0xFFFF) ^ 0xFFFF;
  });
  machine_.define("InternetChecksum.get",
                  [=](ExternCall& call) { call.result.number = ~state(call).number; });
  machine_.define("InternetChecksum.get_state", [=](ExternCall& call) { call.result = state(call); });
  machine_.define("InternetChecksum.set_state", [=](ExternCall& call) { state(call) = call.values.at(0); });
}

}  // namespace interlock::p4
