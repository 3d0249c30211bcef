#!/bin/bash
# Runs the examples of the memory model, which exit with 1 if their results or traffic are wrong.
# shellcheck source=tests/support/examples.sh
. "$G_TEST_SRCDIR/support/examples.sh"

check heat '^0 of' "$programs/heat"
check heat/moves-just-the-halos 'moved 2048 bytes' env CLWRAP_ZERO_COPY=0 "$programs/heat"
check kmeans '^0 labels' "$programs/kmeans"
check kmeans/uploads-once '^33088 bytes' env CLWRAP_ZERO_COPY=0 "$programs/kmeans"
check stream '^0 pixels' "$programs/stream" 64 48
check stream/with-copies '^0 pixels' env CLWRAP_ZERO_COPY=0 "$programs/stream" 64 48
if [ -x "$programs/sgemm" ]; then
  check sgemm '^0 of' "$programs/sgemm"
else
  echo "ok $((count += 1)) /examples/sgemm # SKIP built without CLBlast"
fi
done_testing
