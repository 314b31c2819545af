# A 4.3 GHz core that copies headers in whole cache lines. The constants, and the prices of `extract`, `select`
# and `select_case`, are those of the case study in Lukács, Pongrácz and Tejfel's paper on the static cost
# analysis of P4. The other prices extend its way of counting to the rest of the language.
# docs/p4-targets.md describes each key.
clock: 4.3GHz
word_bytes: 8
copy_bytes: 64
cache_miss: 0.1
miss: MEM_TO_CACHE

constants:
  CPU_CMP: 1          # Compare two registers.
  CPU_MOV: 2          # Copy a register.
  CPU_ADD: 5          # Add a constant.
  L1_TO_CPU: 5        # Load a word from the first-level cache.
  L1_FROM_CPU: 5      # Store a word there.
  MEM_TO_CACHE: 279   # Fetch a line from memory.

shorthands:
  copy: L1_TO_CPU + CPU_MOV + L1_FROM_CPU
  compare: 2 * L1_TO_CPU + CPU_CMP + L1_FROM_CPU
  add: 2 * L1_TO_CPU + CPU_ADD + L1_FROM_CPU
  mix: L1_TO_CPU + 2 * CPU_ADD   # Fold a word into a hash.
  flag: L1_TO_CPU + CPU_CMP
  probe: access + words * compare

limits:
  packet_bytes: 1518
  passes: 4
  replicas: 16
  clones: 1
  parser_steps: 4096
  loop_iterations: 256
  table_entries: 1024

operations:
  packet: 0
  replica: access + 8 * copy
  call: 0
  branch: CPU_CMP
  assign: words * copy
  arithmetic: words * add
  multiply: words * words * (add + 2 * CPU_ADD)
  divide: words * words * (add + 8 * CPU_ADD)
  compare: words * compare
  validity: flag
  shift_stack: words * copy
  extract: access + copy_words * copy + CPU_ADD
  lookahead: access + copy_words * copy
  advance: CPU_ADD
  verify: flag
  select: access
  select_case: words * compare
  value_set: entries * words * compare
  emit: access + copy_words * copy + CPU_ADD
  table_keyless: access
  table_exact: words * mix + access + probe                        # A hash table: the bucket, then the entry.
  table_lpm: ceil(log2(min(bits, entries) + 1)) * (words * mix + probe)   # A binary search of prefix lengths.
  table_ternary: ceil(log2(entries + 1)) * (probe + words * add)   # A decision tree.
  table_range: ceil(log2(entries + 1)) * (probe + words * compare)
  table_selector: words * mix + access + add

externs:
  # State.
  counter.count, direct_counter.count, Counter.count, DirectCounter.count: access + 2 * add
  CounterArray.increment, CounterArray.add: access + add
  meter.execute_meter, direct_meter.read, Meter.execute, DirectMeter.execute: &meter access + 6 * add + 2 * compare
  Meter.dpdk_execute, DirectMeter.dpdk_execute: *meter
  register.read, register.write, Register.read, Register.write: access + words * copy
  add_entry: words * (mix + copy) + 2 * access
  allocate_flow_id, restart_expire_timer, set_entry_expire_time: access + add

  # Hashes and checksums.
  hash, Hash.get_hash, Checksum.update, Checksum16.get: words * mix + copy
  InternetChecksum.add, InternetChecksum.subtract, csum_replace2, csum_replace4, ebpf_ipv4_checksum: words * mix + copy
  verify_checksum, update_checksum: flag + words * mix + copy
  verify_checksum_with_payload, update_checksum_with_payload: flag + words * mix + copy + ceil(bytes / 64) * access
  Checksum.get, Checksum.clear, InternetChecksum.get, InternetChecksum.clear: copy
  InternetChecksum.get_state, InternetChecksum.set_state, packet_in.length, ubpf_time_get_ns, BPF_KTIME_GET_NS: copy
  random, Random.read: 4 * add

  # Requests about the packet. The passes and copies that follow are costed apart.
  mark_to_drop, mark_to_pass, drop_packet, send_to_port, truncate: copy
  clone, clone3, clone_preserving_field_list: words * copy
  resubmit, resubmit_preserving_field_list, recirculate, recirculate_preserving_field_list: (words + 1) * copy
  mirror_packet: access + 8 * copy
  ipsec_accelerator.enable, ipsec_accelerator.disable, ipsec_accelerator.from_ipsec: copy
  ipsec_accelerator.set_sa_index, ipsec_accelerator.set_ip_header_offset: copy
  psa_normal, psa_resubmit, psa_recirculate, psa_clone_i2e, psa_clone_e2e: 2 * flag
  SelectByDirection: flag + copy

  # Reports.
  digest, Digest.pack, log_msg, BPF_PERF_EVENT_OUTPUT: access + (words + 1) * copy
  assert, assume, static_assert: flag
