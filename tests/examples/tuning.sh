#!/bin/bash
# Runs the examples of tuning and of precision modes, and traces the heat example.
# shellcheck source=tests/support/examples.sh
. "$G_TEST_SRCDIR/support/examples.sh"

# Each of the two contexts must have a launch for each step, and a halo row each way between steps.
# shellcheck disable=SC2317 # check calls it
trace_heat () {
  local counted
  counted=$(CLWRAP_TRACE=$scratch/heat.json CLWRAP_ZERO_COPY=0 "$programs/heat" |
    sed -n 's/^In all, \([0-9]*\) bytes.*/\1/p')
  "$G_TEST_BUILDDIR/profiling/test-profile" --describe "$scratch/heat.json" | awk -F '\t' -v counted="$counted" '
    $2 == "launch" { launches[$1]++ }
    $2 ~ /^to / { traced += $3; halos[$1, $2] += $3 == 512 }
    END {
      for (context in launches)
        good += launches[context] == 20 && halos[context, "to device"] >= 18 &&
          halos[context, "to host"] >= 18
      print good, "contexts with their halos;", traced, "bytes traced and", counted, "counted"
      exit traced != counted
    }'
}

check heat/trace '^2 contexts' trace_heat
check nbody '^In float' "$programs/nbody"
check fresnel '^0 of' "$programs/fresnel"
check matmul/searches '^ *3/3 ' "$programs/matmul" --size 20 --evaluations 3
check matmul/finds-the-result-stored '^Stored' "$programs/matmul" --size 20
done_testing
