#!/bin/bash
# The two-device example and the model test, as they are, on two PoCL-Remote servers.
# shellcheck source=tests/cluster/checks.sh
. "$G_TEST_SRCDIR/cluster/checks.sh"

# The client waits for ever for a server that has gone.
remotely () {
  "$cluster/with-servers" timeout --foreground 1800 "$@"
}

run remotely "$G_TEST_BUILDDIR/../tools/clwrap" devices
expect /remote/two-devices 0 '^\* 0 ' '^  1 '
run remotely "$examples/heat"
expect /remote/heat 0 '^0 of' 'moved 2048 bytes'
CLWRAP_DEBUG=cache run remotely "$examples/heat"
expect /remote/heat/new-servers-take-the-cached-binary 0 '^0 of' 'heat.cl: hit: loaded'

run remotely "$G_TEST_BUILDDIR/model/test-model" -l
expect /remote/model/lists-its-tests 0 '^(# )?/model/'
mapfile -t paths < <(grep -o '/model/.*' "$scratch/output")

# They mostly wait for replies, so all run at once, each on two servers of its own.
for i in "${!paths[@]}"; do
  remotely "$G_TEST_BUILDDIR/model/test-model" -p "${paths[i]}" >"$scratch/model$i" 2>&1 &
  clients[i]=$!
done
for i in "${!paths[@]}"; do
  wait "${clients[i]}"
  ended=$?
  run cat "$scratch/model$i"
  status=$ended expect "/remote${paths[i]}" 0 "^ok 1 ${paths[i]}\$"
done
done_testing
