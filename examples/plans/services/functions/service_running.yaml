kind: test
run:
  linux: if [ -e /run/demo/{{ args.service }} ]; then echo true; else echo false; fi
