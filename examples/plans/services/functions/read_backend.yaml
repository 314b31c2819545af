kind: test
run:
  linux: cat /run/demo/backend 2>/dev/null || echo null
