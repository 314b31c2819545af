// The order of events is that of bmv2's simple_switch, whose behaviour defines v1model.
#include <algorithm>

#include "p4/run/hashes.hpp"
#include "p4/run/switch.hpp"

namespace interlock::p4 {
namespace {

// Copies the fields that are in a @field_list.
void preserve(const Value& from, Value& to, const Type& type, const Integer& list) {
  if (!type.is(Type::Kind::structure, Type::Kind::header)) return;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const auto names_list = [&](const Annotation& note) {
      return note.name == "field_list" && std::ranges::any_of(note.values, [&](const Argument& given) {
               return given.value->constant != nullptr && given.value->constant->number == list;
             });
    };
    if (std::ranges::any_of(type.decl->members[i]->annotations, names_list)) {
      to.parts[i] = from.parts[i];
    } else {
      preserve(from.parts[i], to.parts[i], type.part(i), list);
    }
  }
}

class V1Model final : public Switch {
 public:
  V1Model(const Design& design, Observer& observer, std::int64_t parser_steps)
      : Switch(design, observer, parser_steps) {
    define_requests();
    define_checksums();
  }

 private:
  enum StageIndex : std::size_t { kParser, kVerify, kIngress, kEgress, kCompute, kDeparser };
  enum InstanceType : std::int64_t {
    kNormal,
    kIngressClone,
    kEgressClone,
    kRecirculated = 4,
    kReplicated,
    kResubmitted
  };
  static constexpr std::int64_t kDropPort = 511;
  static constexpr std::int64_t kNoList = -1;

  struct Copy {
    Value headers, user;
    Metadata standard;
    int pass;
    std::size_t length = std::string::npos;
  };

  // What a control has asked for. The numbers, but for the session, name field lists.
  struct Requests {
    std::optional<Integer> session, resubmit, recirculate;
    Integer clone_list = kNoList;
    bool drop = false, checksum_error = false;
    std::optional<std::size_t> length;
  };

  void define_requests() {
    machine_.define("mark_to_drop", [this](ExternCall& call) {
      requests_.drop |= call.values.empty();
      if (call.values.empty()) return;
      Metadata standard(call.types[0]);
      std::swap(standard.value, call.values[0]);
      standard["egress_spec"] = kDropPort;
      standard["mcast_grp"] = 0;
      std::swap(standard.value, call.values[0]);
    });
    machine_.define("truncate", [this](ExternCall& call) { requests_.length = call.number(0).clamped(); });
    machine_.define("resubmit", [this](ExternCall&) { requests_.resubmit = kNoList; });
    machine_.define("recirculate", [this](ExternCall&) { requests_.recirculate = kNoList; });
    machine_.define("resubmit_preserving_field_list",
                    [this](ExternCall& call) { requests_.resubmit = call.number(0); });
    machine_.define("recirculate_preserving_field_list",
                    [this](ExternCall& call) { requests_.recirculate = call.number(0); });
    for (const std::string name : {"clone", "clone3", "clone_preserving_field_list"}) {
      machine_.define(name, [this, preserves = name.ends_with("list")](ExternCall& call) {
        requests_.session = call.number(1);
        requests_.clone_list = preserves ? call.number(2) : kNoList;
      });
    }
  }

  void define_checksums() {
    for (const std::string name : {"verify_checksum", "verify_checksum_with_payload", "update_checksum",
                                   "update_checksum_with_payload"}) {
      machine_.define(name, [this, name](ExternCall& call) {
        if (!call.number(0)) return;
        std::string bytes = bytes_of(call.values.at(1), *call.types[1]);
        if (name.ends_with("payload")) bytes += machine_.input.rest();
        const auto sum =
            static_cast<std::int64_t>(hash_by(member_name(call.number(3), *call.types[3]), bytes));
        if (name.starts_with("update")) call.values[2].number = sum;
        if (name.starts_with("verify"))
          requests_.checksum_error |= fitted(sum, *call.types[2]) != call.number(2);
      });
    }
  }

  // A new copy, which keeps only the listed fields of the one that it is made from.
  Copy derive(const Copy* from, const Integer& list, InstanceType type) const {
    Copy copy{fresh(kParser, 1), fresh(kParser, 2), Metadata(parameter_type(kParser, 3)),
              from != nullptr ? from->pass + 1 : 0};
    if (from != nullptr) preserve(from->user, copy.user, *parameter_type(kParser, 2), list);
    copy.standard["instance_type"] = type;
    return copy;
  }

  void parse(Copy& copy, const Packet& packet) {
    machine_.input = BitReader(packet.bytes);
    copy.standard["ingress_port"] = Integer(packet.port).wrapped(9);
    copy.standard["packet_length"] = std::ssize(packet.bytes);
    const Integer error = run(kParser, {nullptr, &copy.headers, &copy.user, &copy.standard.value});
    copy.standard["parser_error"] = error;
  }

  Requests control(StageIndex stage, Copy& copy) {
    run(stage, {&copy.headers, &copy.user, &copy.standard.value});
    if (requests_.drop) copy.standard["egress_spec"] = kDropPort;
    copy.length = requests_.length.value_or(copy.length);
    return std::exchange(requests_, {});
  }

  void receive(const Packet& packet) override {
    requests_ = {};
    ingress(derive(nullptr, kNoList, kNormal), packet);
  }

  void ingress(Copy copy, const Packet& packet) {
    if (copy.pass > kMaxPasses) return;
    parse(copy, packet);
    run(kVerify, {&copy.headers, &copy.user});
    if (requests_.checksum_error) copy.standard["checksum_error"] = 1;
    const Requests asked = control(kIngress, copy);
    replicate(kIngressClones, asked.session, [&](const Replica& replica) {
      Copy parsed = derive(nullptr, kNoList, kNormal);
      parse(parsed, packet);
      Copy clone = derive(&copy, asked.clone_list, kIngressClone);
      clone.headers = std::move(parsed.headers);
      egress(std::move(clone), replica);
    });
    const Integer port = copy.standard["egress_spec"];
    const Integer group = copy.standard["mcast_grp"];
    const Fate fate = asked.resubmit ? kRepeat : group ? kMulticast : port == kDropPort ? kDrop : kForward;
    observer_.took(kIngressFate, fate);
    if (fate == kRepeat) return ingress(derive(&copy, *asked.resubmit, kResubmitted), packet);
    copy.standard["instance_type"] = fate == kMulticast ? kReplicated : kNormal;
    if (fate == kMulticast)
      return replicate(kReplicas, group, [&](const Replica& replica) { egress(copy, replica); });
    if (fate == kForward) egress(std::move(copy), {port.clamped()});
  }

  void egress(Copy copy, const Replica& replica) {
    if (copy.pass > kMaxPasses) return;
    copy.standard["egress_port"] = Integer(replica.port).wrapped(9);
    copy.standard["egress_rid"] = Integer(replica.instance).wrapped(16);
    copy.standard["egress_spec"] = 0;
    copy.standard["packet_length"] = std::ssize(machine_.input.whole());
    const Requests asked = control(kEgress, copy);
    replicate(kEgressClones, asked.session, [&](const Replica& other) {
      Copy clone = derive(&copy, asked.clone_list, kEgressClone);
      clone.headers = copy.headers;
      egress(std::move(clone), other);
    });
    const Fate fate = copy.standard["egress_spec"] == kDropPort ? kDrop
                      : asked.recirculate                       ? kRepeat
                                                                : kForward;
    observer_.took(kEgressFate, fate);
    if (fate == kDrop) return;
    run(kCompute, {&copy.headers, &copy.user});
    Packet leaving{replica.port, deparse(kDeparser, {nullptr, &copy.headers}).substr(0, copy.length)};
    if (fate == kForward) return sent_.push_back(std::move(leaving));
    leaving.port = 0;
    ingress(derive(&copy, *asked.recirculate, kRecirculated), leaving);
  }

  Requests requests_;
};

}  // namespace

std::unique_ptr<Switch> make_v1model(const Design& design, Observer& observer, std::int64_t parser_steps) {
  return std::make_unique<V1Model>(design, observer, parser_steps);
}

}  // namespace interlock::p4
