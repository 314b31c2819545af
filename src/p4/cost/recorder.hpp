#pragma once

#include "p4/cost/traffic.hpp"
#include "p4/run/switch.hpp"

namespace interlock::p4 {

// Prices what the interpreter does, and counts the arms that it takes.
class Recorder final : public Observer {
 public:
  // With `only`, it counts the first run of that stage for each packet.
  Recorder(const Model& model, const Stage* only);

  // Hands a packet to a switch that this observes, and records it.
  std::vector<Packet> process(Switch& target, const Packet& packet);

  // The frequencies and costs so far. Branches that no packet reached keep their probabilities.
  void fill(Traffic& traffic) const;

  void entered(const Stage* stage) override;
  void did(const Work& work) override;
  void took(const Fork& fork, std::size_t arm) override;
  void sized(const Fork& fork, std::int64_t bits) override;

 private:
  struct Tally {
    Model::Cost each;
    double times = 0;
  };

  const Graph::Branch* branch(const Fork& fork) const;

  const Model& model_;
  const Stage* only_;
  bool counting_ = false, has_run_ = false;
  std::map<Work, Tally> works_;
  Model::Cost packet_;
  std::vector<double> taken_;
  Traffic::Measured measured_;
};

}  // namespace interlock::p4
