#!/bin/bash
# What the scripts that run examples share.  They speak TAP.
set -u
# shellcheck disable=SC2034 # for the scripts that source this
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

done_testing () {
  echo "1..$count"
  exit $((failures > 0))
}
