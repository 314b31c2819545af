# Stands for loading a new program into a switch's forwarding chip, which drops all that arrives meanwhile.
# As a push, it is undone by running it again once `data_plane` has its old value.
kind: push
run:
  linux: |
    ip rule add priority 1 not iif lo blackhole
    trap 'ip rule del priority 1' EXIT
    sleep {{ args.seconds | default(2) }}
    echo {{ data_plane }} > /etc/data-plane
