#pragma once

#include "device/driver.hpp"
#include "tests/simulation/checker.hpp"
#include "tests/simulation/dice.hpp"
#include "tests/simulation/plants.hpp"

namespace interlock::simulation {

// The driver of the units. Calls take a while and go wrong in every way that a driver may report, and a write
// goes on running when its server dies.
class Fleet final : public device::Drivers, public device::Driver {
 public:
  Fleet(Loop& loop, Dice& dice, const Weather& weather, Chronicle& chronicle, Checker& checker, Units& units)
      : loop_(loop),
        dice_(dice),
        weather_(weather),
        chronicle_(chronicle),
        checker_(checker),
        units_(units) {}

  // Makes true what a person says with --assume-ended: every running operation ends now, and none outlives
  // its call while the result lives.
  std::shared_ptr<void> vouch();

  Driver& choose(std::string_view /*device*/, const network::Attributes& /*attributes*/,
                 const device::Function& /*function*/, const device::Access& /*access*/) override {
    return *this;
  }
  std::size_t cap(const device::Access& /*access*/) const override {
    return planted == Plant::write_ignores_cap ? 2 * cap_ : cap_;
  }
  void run(device::Job job, Done done) override;

 private:
  device::Reply answer(const device::Job& job, const device::Call& call, Duration lasts);
  device::Reply write(const device::Job& job, const device::Call& call, Duration lasts);
  void end_operation(Units::value_type& unit);

  Loop& loop_;
  Dice& dice_;
  const Weather& weather_;
  Chronicle& chronicle_;
  Checker& checker_;
  Units& units_;
  std::size_t cap_ = 1 + dice_.below(4);
  std::vector<Loop::Timer> timers_;
  std::shared_ptr<int> vouchers_ = std::make_shared<int>();
};

}  // namespace interlock::simulation
