#!/usr/bin/env bash
# A tour on a simulated k=6 fat tree, in a workspace that is removed afterwards. $INTERLOCK names the program.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
program=$(realpath "${INTERLOCK:-$(command -v interlock)}")
cd "$(mktemp -d)"
trap '"$program" stop >/dev/null; rm -rf "$PWD"' EXIT
cp "$here/upgrade.py" "$here/set_mtu.py" .

heading() { printf '\n== %s\n' "$1"; }
interlock() { echo "\$ interlock $*"; "$program" "$@"; }
await() { until "$program" task list --open | grep "$1" >/dev/null; do kill -0 "$2"; sleep 0.05; done; }

heading "A simulated fat tree of 45 switches"
python3 "$here/fat_tree.py" 6 > fat-tree.clab.yml
interlock init . --sim
interlock inventory import fat-tree.clab.yml

heading "Two tasks that overlap take turns: one on a pod, one on every aggregation switch"
interlock sim delay dc1.pod0.agg0 push 3
interlock run upgrade.py 'dc1\.pod0\..*' 9.1 &
upgrade=$!
await 'push: ' $upgrade
interlock run set_mtu.py '.*\.agg\d' 9000 &
mtu=$!
await 'waits for' $mtu
interlock locks
wait $upgrade
wait $mtu

heading "An upgrade fails at its optic test, and is held with a way back"
interlock sim fail dc1.pod3.tor1 optic_test
interlock run upgrade.py 'dc1\.pod3\..*' 9.2 || test $? = 4
interlock sim show dc1.pod3.tor1

heading "The rollback puts every switch back as it was"
interlock task rollback 4
interlock sim show dc1.pod3.tor1
interlock task list
