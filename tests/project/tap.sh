#!/bin/sh
# What the scripts that test the project's own rules share.  They speak TAP.
set -u
LC_ALL=C
export LC_ALL

# shellcheck disable=SC2034 # for the scripts that source this
builddir=$G_TEST_BUILDDIR/..
cd "$G_TEST_SRCDIR/.." || exit
count=0

# expect_silence NAME COMMAND...: passes if the command succeeds and has no complaint to print.
expect_silence () {
  name=$1
  shift
  count=$((count + 1))
  if complaints=$("$@" 2>&1) && [ -z "$complaints" ]; then
    echo "ok $count $name"
  else
    echo "not ok $count $name"
    printf '%s\n' "$complaints" | sed 's/^/# /'
  fi
}

skip () {
  count=$((count + 1))
  echo "ok $count $1 # SKIP $2"
}

done_testing () {
  echo "1..$count"
}
