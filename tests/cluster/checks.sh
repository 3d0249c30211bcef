#!/bin/bash
# What the scripts beside this one share.  They speak TAP, and exit with 1 after a failure.
set -u
# shellcheck disable=SC2034 # for the scripts that source this
cluster=$G_TEST_SRCDIR/cluster examples=$G_TEST_BUILDDIR/../doc/examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CLWRAP_CACHE_DIR=$scratch/clwrap
unset CLWRAP_CACHE CLWRAP_CACHE_MAX_SIZE CLWRAP_DEVICE CLWRAP_ZERO_COPY
cd "$G_TEST_SRCDIR/../doc/examples" || exit
count=0 failures=0

# run COMMAND...: shows the command's output, and keeps it and the status for expect.
run () {
  "$@" 2>&1 | tee "$scratch/output" | sed -u 's/^/# /'
  status=${PIPESTATUS[0]}
}

# expect NAME STATUS PATTERN...: the last command ended so, and each pattern matches one of its lines.
expect () {
  local name=$1 verdict=ok pattern
  [ "$status" = "$2" ] || verdict='not ok'
  for pattern in "${@:3}"; do
    if ! grep -Eq "$pattern" "$scratch/output"; then
      echo "# No line matches: $pattern"
      verdict='not ok'
    fi
  done
  [ "$verdict" = ok ] || failures=$((failures + 1))
  echo "$verdict $((count += 1)) $name"
}

done_testing () {
  echo "1..$count"
  exit $((failures > 0))
}
