# Fails if an enabled port has no carrier.
kind: test
run:
  linux: |
    ! ip -brief link show up | grep NO-CARRIER
