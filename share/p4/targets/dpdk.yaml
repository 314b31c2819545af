# DPDK 22.11's software pipeline on x86-64, in instructions, as bench/p4_dpdk.py fitted it.
# A budget takes one instruction a cycle: give --clock as instructions a second to change that.
# Tables were empty, and callgrind sees no cache. Other externs keep the paper's prices.
extends: paper
clock: 2.6GHz
miss: 0
cache_miss: 0

constants:
  PACKET: 200.4
  MOVE: 34.3
  ARITHMETIC: 143.6
  JUMP: 3.2
  COMPARE: 0.0
  EXTRACT: 38.1
  EMIT: 0.0
  KEYLESS: 31.2
  EXACT: 434.7
  WILDCARD: 435.2
  STATE: 59.3
  METER: 20.0  # A guess: no program of the fit does this.
  HASH: 20.0  # A guess: no program of the fit does this.
  REQUEST: 0.0

operations:
  packet: PACKET
  assign: MOVE
  validity: MOVE
  advance: MOVE
  call: MOVE
  replica: MOVE
  shift_stack: MOVE
  arithmetic: ARITHMETIC
  multiply: ARITHMETIC
  divide: ARITHMETIC
  branch: JUMP
  select_case: JUMP
  verify: JUMP
  value_set: JUMP
  compare: COMPARE
  select: COMPARE
  extract: EXTRACT
  lookahead: EXTRACT
  emit: EMIT
  table_keyless: KEYLESS
  table_exact: EXACT
  table_selector: EXACT
  table_lpm: WILDCARD
  table_ternary: WILDCARD
  table_range: WILDCARD

externs:
  Register.read: STATE
  Register.write: STATE
  Counter.count: STATE
  DirectCounter.count: STATE
  Meter.execute: METER
  Meter.dpdk_execute: METER
  DirectMeter.execute: METER
  DirectMeter.dpdk_execute: METER
  Hash.get_hash: HASH
  InternetChecksum.add: HASH
  InternetChecksum.subtract: HASH
  send_to_port: REQUEST
  drop_packet: REQUEST
  recirculate: REQUEST
  SelectByDirection: REQUEST
  psa_normal: REQUEST
  psa_resubmit: REQUEST
  psa_recirculate: REQUEST
  psa_clone_i2e: REQUEST
  psa_clone_e2e: REQUEST
  InternetChecksum.clear: REQUEST
  InternetChecksum.get: REQUEST
