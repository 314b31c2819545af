kind: undo-with
undo: start_service
run:
  linux: rm -f /run/demo/{{ args.service }}
