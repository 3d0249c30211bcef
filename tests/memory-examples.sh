#!/bin/bash
# Runs the examples of the memory model, which exit with 1 if their results or traffic are wrong.
set -u
programs=$G_TEST_BUILDDIR/../doc/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CLWRAP_CACHE_DIR=$scratch/clwrap POCL_CACHE_DIR=${POCL_CACHE_DIR:-$scratch/pocl}
export POCL_DEVICES=${POCL_DEVICES:-pthread pthread}
cd "$G_TEST_SRCDIR/../doc/examples" || exit

count=0 failures=0

# check NAME PATTERN COMMAND...: the command must succeed, and say something that matches.
check () {
  local name=$1 pattern=$2 verdict=ok
  shift 2
  if ! "$@" >"$scratch/output" 2>&1 || ! grep -q "$pattern" "$scratch/output"; then
    verdict='not ok' failures=$((failures + 1))
  fi
  sed 's/^/# /' "$scratch/output"
  echo "$verdict $((count += 1)) /examples/$name"
}

check heat '^0 of' "$programs/heat"
check heat/moves-just-the-halos 'moved 2048 bytes' env CLWRAP_ZERO_COPY=0 "$programs/heat"
check kmeans '^0 labels' "$programs/kmeans"
check kmeans/uploads-once '^33088 bytes' env CLWRAP_ZERO_COPY=0 "$programs/kmeans"
if [ -x "$programs/sgemm" ]; then
  check sgemm '^0 of' "$programs/sgemm"
else
  echo "ok $((count += 1)) /examples/sgemm # SKIP built without CLBlast"
fi
echo "1..$count"
exit $((failures > 0))
