# As a push, it is undone by running it again once the store has the old backend.
kind: push
run:
  linux: mkdir -p /run/demo && echo {{ device["proxy.backend"] }} > /run/demo/backend
