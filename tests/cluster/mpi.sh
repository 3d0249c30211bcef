#!/bin/bash
# The MPI example under Open MPI, on two of PoCL's devices.
# shellcheck source=tests/cluster/checks.sh
. "$G_TEST_SRCDIR/cluster/checks.sh"
export POCL_DEVICES='pthread pthread' POCL_CACHE_DIR=$scratch/pocl
same='^0 of 64000 cells differ'

# heat RANKS [SELECTOR]
heat () {
  run "$cluster/isolated" mpirun --allow-run-as-root --oversubscribe --timeout 300 -n "$1" \
    --mca pml ob1 --mca btl self,vader "$examples/heat-mpi" "${2-platform=pocl,index=local-rank}"
}

CLWRAP_ZERO_COPY=0 heat 16
expect /mpi/16-ranks/start-on-one-cold-cache 0 "$same" '^Rank 15:' 'stores [1-9]'
expect /mpi/16-ranks/move-just-the-halos 0 'moved 61440 bytes'
run "$G_TEST_BUILDDIR/../tools/clwrap" cache verify
expect /mpi/16-ranks/leave-a-sound-cache 0

CLWRAP_ZERO_COPY=0 heat 4
expect /mpi/4-ranks/give-the-result-of-one-device 0 "$same"
expect /mpi/4-ranks/move-just-the-halos 0 'moved 12288 bytes'
expect /mpi/4-ranks/compile-nothing 0 'hits 4, misses 0, stores 0'
first=$(awk '/^Rank 0:/ { print $4 }' "$scratch/output")
expect /mpi/4-ranks/take-the-devices-in-turn 0 "^Rank 1: device $((first + 1)) " \
  "^Rank 2: device $((first)) " "^Rank 3: device $((first + 1)) "

CLWRAP_CACHE=read-only heat 4
expect /mpi/4-ranks/share-memory-with-their-devices 0 "$same" 'moved 0 bytes' 'hits 4,'

heat 2 abacus
expect /mpi/a-failure-ends-the-job 1 "rank [01]: selector 'abacus' matches no device"
done_testing
