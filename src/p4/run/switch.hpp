#pragma once

#include <memory>
#include <random>

#include "base/json.hpp"
#include "p4/run/machine.hpp"

namespace interlock::p4 {

struct Packet {
  std::int64_t port;
  std::string bytes;
};

// Where a multicast group or a clone session sends one copy.
struct Replica {
  std::int64_t port;
  std::int64_t instance = 0;
};

// A program on its architecture, with the state that lasts from packet to packet.
class Switch {
 public:
  // Throws an `input` error unless the architecture is v1model, PSA or PNA. Its arguments must outlive it.
  static std::unique_ptr<Switch> make(const Design& design, Observer& observer,
                                      std::int64_t parser_steps = 4096);
  virtual ~Switch() = default;

  // What leaves the switch for one packet that enters it.
  std::vector<Packet> process(const Packet& packet);

  const Design& design() const { return design_; }
  Memory& memory(const Instance& instance) { return machine_.memory(instance); }

  // What has been counted, by the name of the counter, or of the table for its entries.
  Json counters();

  std::map<std::int64_t, std::vector<Replica>> groups, sessions;

 protected:
  static constexpr int kMaxPasses = 100;  // A packet that would go round more often is dropped.

  // A struct of the architecture's, with its fields by name.
  struct Metadata {
    explicit Metadata(const Type* type) : type(type), value(default_value(*type)) {}
    Integer& operator[](std::string_view name);
    void set_member(std::string_view name, std::string_view member);  // Of a field that is an enum.

    const Type* type;
    Value value;
  };

  Switch(const Design& design, Observer& observer, std::int64_t parser_steps);
  virtual void receive(const Packet& packet) = 0;

  const Type* parameter_type(std::size_t stage, std::size_t index) const {
    return design_.stages()[stage].parameters.at(index);
  }
  Value fresh(std::size_t stage, std::size_t index) const {
    return default_value(*parameter_type(stage, index));
  }
  Integer run(std::size_t stage, const std::vector<Value*>& arguments) {
    return machine_.run(design_.stages()[stage], arguments);
  }

  // Runs a deparser, and returns what it emitted with the payload behind it.
  std::string deparse(std::size_t stage, const std::vector<Value*>& arguments);

  // Calls `send` for each copy that a group or a session makes.
  void replicate(const Fork& fork, const std::optional<Integer>& id,
                 const std::function<void(const Replica&)>& send);

  // Makes these externs do nothing.
  void ignore(std::initializer_list<const char*> names);

  const Design& design_;
  Observer& observer_;
  Machine machine_;
  std::vector<Packet> sent_;

 private:
  void define_state();
  void define_hashes();
  Integer draw(const Integer& low, const Integer& high);

  std::mt19937_64 random_;  // Seeded alike on every run, so that tests repeat.
};

// The bytes that a hash or a checksum is taken over.
std::string bytes_of(const Value& value, const Type& type);
std::string_view member_name(const Integer& value, const Type& enumeration);

std::unique_ptr<Switch> make_v1model(const Design& design, Observer& observer, std::int64_t parser_steps);
std::unique_ptr<Switch> make_psa(const Design& design, Observer& observer, std::int64_t parser_steps);
std::unique_ptr<Switch> make_pna(const Design& design, Observer& observer, std::int64_t parser_steps);

}  // namespace interlock::p4
