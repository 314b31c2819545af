kind: undo-with
undo: stop_service
run:
  linux: mkdir -p /run/demo && touch /run/demo/{{ args.service }}
