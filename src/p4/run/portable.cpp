// The portable architectures, PSA and PNA.
#include "p4/run/switch.hpp"

namespace interlock::p4 {
namespace {

class Psa final : public Switch {
 public:
  Psa(const Design& design, Observer& observer, std::int64_t parser_steps)
      : Switch(design, observer, parser_steps) {
    const auto predicate = [this](const char* name, bool (*holds)(Metadata&, const ExternCall&)) {
      machine_.define(name, [holds](ExternCall& call) {
        Metadata verdict(call.types.at(0));
        verdict.value = call.values[0];
        call.result.number = holds(verdict, call) ? 1 : 0;
      });
    };
    for (const char* name : {"psa_clone_i2e", "psa_clone_e2e"})
      predicate(name, [](Metadata& verdict, const ExternCall&) { return verdict["clone"] != 0; });
    predicate("psa_normal",
              [](Metadata& verdict, const ExternCall&) { return !verdict["drop"] && !verdict["resubmit"]; });
    predicate("psa_resubmit",
              [](Metadata& verdict, const ExternCall&) { return !verdict["drop"] && verdict["resubmit"]; });
    predicate("psa_recirculate", [](Metadata& verdict, const ExternCall& call) {
      return !verdict["drop"] && call.values.at(1).parts.at(0).number == kRecirculationPort;
    });
  }

 private:
  enum StageIndex : std::size_t {
    kIngressParser,
    kIngress,
    kIngressDeparser,
    kEgressParser,
    kEgress,
    kEgressDeparser
  };
  static constexpr std::int64_t kRecirculationPort = 0xFFFFFFFA;

  // What deparsers hand to the parsers that come after them.
  struct Carried {
    Value resubmit, recirculate, normal, from_ingress, from_egress;
    Integer class_of_service;
    int pass = 0;
  };

  static std::optional<Integer> session_of(Metadata& verdict) {
    return verdict["clone"] ? std::optional(verdict["clone_session_id"]) : std::nullopt;
  }

  // Parses, and returns the input of the control that follows.
  Metadata parse(StageIndex parser, const Packet& packet, std::string_view path,
                 std::vector<Value*> arguments) {
    const char* port = parser == kIngressParser ? "ingress_port" : "egress_port";
    Metadata arrival(parameter_type(parser, 3));
    Metadata input(parameter_type(parser + 1, 2));
    for (Metadata* metadata : {&arrival, &input}) {
      (*metadata)[port] = packet.port;
      metadata->set_member("packet_path", path);
    }
    arguments[3] = &arrival.value;
    machine_.input = BitReader(packet.bytes);
    input["parser_error"] = run(parser, arguments);
    return input;
  }

  void receive(const Packet& packet) override {
    ingress(packet, "NORMAL",
            {fresh(kIngressParser, 4), fresh(kIngressParser, 5), fresh(kEgressParser, 4),
             fresh(kEgressParser, 5), fresh(kEgressParser, 6)});
  }

  void ingress(const Packet& packet, std::string_view path, Carried carried) {
    if (++carried.pass > kMaxPasses) return;
    Value headers = fresh(kIngressParser, 1);
    Value user = fresh(kIngressParser, 2);
    Metadata input = parse(kIngressParser, packet, path,
                           {nullptr, &headers, &user, nullptr, &carried.resubmit, &carried.recirculate});
    Metadata verdict(parameter_type(kIngress, 3));
    verdict["drop"] = 1;
    run(kIngress, {&headers, &user, &input.value, &verdict.value});
    const std::string bytes = deparse(kIngressDeparser, {nullptr, &carried.from_ingress, &carried.resubmit,
                                                         &carried.normal, &headers, &user, &verdict.value});
    replicate(kIngressClones, session_of(verdict),
              [&](const Replica& replica) { egress(packet.bytes, replica, "CLONE_I2E", carried); });
    const Fate fate = verdict["drop"]              ? kDrop
                      : verdict["resubmit"]        ? kRepeat
                      : verdict["multicast_group"] ? kMulticast
                                                   : kForward;
    observer_.took(kIngressFate, fate);
    carried.class_of_service = verdict["class_of_service"];
    if (fate == kRepeat) ingress(packet, "RESUBMIT", carried);
    if (fate == kForward) egress(bytes, {verdict["egress_port"].clamped()}, "NORMAL_UNICAST", carried);
    if (fate != kMulticast) return;
    replicate(kReplicas, verdict["multicast_group"],
              [&](const Replica& replica) { egress(bytes, replica, "NORMAL_MULTICAST", carried); });
  }

  void egress(const std::string& bytes, const Replica& replica, std::string_view path, Carried carried) {
    if (++carried.pass > kMaxPasses) return;
    Value headers = fresh(kEgressParser, 1);
    Value user = fresh(kEgressParser, 2);
    const Packet packet{replica.port, bytes};
    Metadata input = parse(
        kEgressParser, packet, path,
        {nullptr, &headers, &user, nullptr, &carried.normal, &carried.from_ingress, &carried.from_egress});
    input["instance"] = replica.instance;
    input["class_of_service"] = carried.class_of_service;
    Metadata verdict(parameter_type(kEgress, 3));
    run(kEgress, {&headers, &user, &input.value, &verdict.value});
    Metadata departure(parameter_type(kEgressDeparser, 6));
    departure["egress_port"] = replica.port;
    const Packet leaving{
        replica.port, deparse(kEgressDeparser, {nullptr, &carried.from_egress, &carried.recirculate, &headers,
                                                &user, &verdict.value, &departure.value})};
    replicate(kEgressClones, session_of(verdict),
              [&](const Replica& other) { egress(leaving.bytes, other, "CLONE_E2E", carried); });
    const Fate fate = verdict["drop"] ? kDrop : replica.port == kRecirculationPort ? kRepeat : kForward;
    observer_.took(kEgressFate, fate);
    if (fate == kRepeat) ingress(leaving, "RECIRCULATE", carried);
    if (fate == kForward) sent_.push_back(leaving);
  }
};

class Pna final : public Switch {
 public:
  Pna(const Design& design, Observer& observer, std::int64_t parser_steps)
      : Switch(design, observer, parser_steps) {
    machine_.define("send_to_port", [this](ExternCall& call) { port_ = call.number(0).clamped(); });
    machine_.define("drop_packet", [this](ExternCall&) { port_.reset(); });
    machine_.define("recirculate", [this](ExternCall&) { again_ = true; });
    machine_.define("allocate_flow_id", [this](ExternCall& call) { call.result.number = flows_++; });
    machine_.define("SelectByDirection",
                    [](ExternCall& call) { call.result = call.values.at(call.number(0) ? 2 : 1); });
    ignore({"restart_expire_timer", "set_entry_expire_time"});  // Entries never expire.
  }

 private:
  enum StageIndex : std::size_t { kParser, kPre, kMain, kDeparser };

  std::string pass(const Packet& packet, std::int64_t number) {
    Metadata arrival(parameter_type(kParser, 3));
    Metadata early(parameter_type(kPre, 2));
    Metadata input(parameter_type(kMain, 2));
    for (Metadata* metadata : {&arrival, &early, &input}) {
      (*metadata)["input_port"] = packet.port;
      (*metadata)["pass"] = Integer(number).wrapped(3);
    }
    Value headers = fresh(kParser, 1);
    Value user = fresh(kParser, 2);
    machine_.input = BitReader(packet.bytes);
    early["parser_error"] = input["parser_error"] = run(kParser, {nullptr, &headers, &user, &arrival.value});
    // The pre-control sees the parsed packet only if it is declared with the same types.
    std::array own = {fresh(kPre, 0), fresh(kPre, 1), fresh(kPre, 3)};
    const auto shared = [&](std::size_t index, Value& value) {
      return same(*parameter_type(kPre, index), *parameter_type(kMain, index)) ? &value : &own[index];
    };
    run(kPre, {shared(0, headers), shared(1, user), &early.value, &own[2]});
    Value output = fresh(kMain, 3);
    run(kMain, {&headers, &user, &input.value, &output});
    return deparse(kDeparser, {nullptr, &headers, &user, &output});
  }

  void receive(const Packet& arriving) override {
    Packet packet = arriving;
    again_ = true;
    for (int number = 0; again_ && number < kMaxPasses; ++number) {
      again_ = false;
      port_.reset();
      packet.bytes = pass(packet, number);
      observer_.took(kIngressFate, again_ ? kRepeat : kForward);
    }
    if (port_ && !again_) sent_.push_back({*port_, std::move(packet.bytes)});
  }

  std::optional<std::int64_t> port_;
  bool again_ = false;
  std::int64_t flows_ = 0;
};

}  // namespace

std::unique_ptr<Switch> make_psa(const Design& design, Observer& observer, std::int64_t parser_steps) {
  return std::make_unique<Psa>(design, observer, parser_steps);
}

std::unique_ptr<Switch> make_pna(const Design& design, Observer& observer, std::int64_t parser_steps) {
  return std::make_unique<Pna>(design, observer, parser_steps);
}

}  // namespace interlock::p4
