#!/bin/bash
# The two-device example and the model test, as they are, on two PoCL-Remote servers.
# shellcheck source=tests/cluster/checks.sh
. "$G_TEST_SRCDIR/cluster/checks.sh"

# The client waits for ever for a server that has gone.
remotely () {
  run "$cluster/with-servers" timeout --foreground 1800 "$@"
}

remotely "$G_TEST_BUILDDIR/../tools/clwrap" devices
expect /remote/two-devices 0 '^\* 0 ' '^  1 '
remotely "$examples/heat"
expect /remote/heat 0 '^0 of' 'moved 2048 bytes'
CLWRAP_DEBUG=cache remotely "$examples/heat"
expect /remote/heat/new-servers-take-the-cached-binary 0 '^0 of' 'heat.cl: hit: loaded'
remotely "$G_TEST_BUILDDIR/test-model"
expect /remote/model 0 '^ok [0-9]+ /model/copies/three-contexts$'
done_testing
