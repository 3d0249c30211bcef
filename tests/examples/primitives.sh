#!/bin/bash
# Runs the examples of the primitives, which exit with 1 if their results are wrong.
# shellcheck source=tests/support/examples.sh
. "$G_TEST_SRCDIR/support/examples.sh"

check particles '^Plain C agrees' "$programs/particles"
check grey '^0 pixels' "$programs/grey"
check standardize '^0 columns' "$programs/standardize"
check heat-3d '^0 cells' "$programs/heat-3d"
check conjugate-gradient '^0 unknowns' "$programs/conjugate-gradient"
done_testing
