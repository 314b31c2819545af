#pragma once

#include "base/async.hpp"

namespace interlock {

// Await it to let all else that is ready on the loop go first.
inline Pending<> breath(Loop& loop) {
  Pending<> turn(loop);
  turn.deliverer()({});
  return turn;
}

}  // namespace interlock
