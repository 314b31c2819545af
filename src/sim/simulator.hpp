#pragma once

#include <list>

#include "base/files.hpp"
#include "base/loop.hpp"
#include "device/driver.hpp"
#include "store/sql.hpp"

namespace interlock::sim {

// Something that goes wrong with the next calls of one function on one device.
struct Fault {
  enum class Kind {
    fail,         // The call takes effect, then reports failure.
    unreachable,  // The device cannot be reached, and nothing happens.
    delay,  // The call takes effect and lasts `delay`. Past the function's timeout, its outcome is unknown.
  };

  Kind kind = Kind::fail;
  std::int64_t times = 1;  // Zero takes the fault away.
  Duration delay{0};
};

// The driver of simulated devices. They live in a file of their own, or in a team's database, so they outlive
// the server as real ones do.
class Simulator final : public device::Driver {
 public:
  Simulator(Loop& loop, const Path& file);
  Simulator(Loop& loop, std::unique_ptr<store::Sql> database) : loop_(loop), database_(std::move(database)) {}

  std::size_t cap(const device::Access& /*access*/) const override { return 10'000; }
  void run(device::Job job, Done done) override;

  // {"drained", "attributes", "config", "calls", ...}.
  Json show(std::string_view device);

  // `function` is a name without "f_". An undo counts as a call of the function that undoes.
  void plant(std::string_view device, const std::string& function, const Fault& fault);

  void edit_by_hand(std::string_view device, const network::Attributes& attributes);

 private:
  struct Unit;

  Unit load(std::string_view device);
  void save(std::string_view device, const Unit& unit);
  void change(std::string_view device, const std::function<void(Unit&)>& edit);
  device::Reply serve(const device::Job& job, const device::Call& call, Duration& longest);

  Loop& loop_;
  std::unique_ptr<store::Sql> database_;
  std::list<Loop::Timer> delays_;
};

}  // namespace interlock::sim
