#!/bin/bash
# Runs the examples in C++.
# shellcheck source=tests/support/examples.sh
. "$G_TEST_SRCDIR/support/examples.sh"

check cxx/saxpy '^12 24 36 48$' "$programs/saxpy-cxx"
check cxx/saxpy-is-under-15-lines short awk 'END { print NR < 15 ? "short" : NR }' saxpy.cc
check cxx/tour '^13 225 in groups of [12]$' "$programs/tour"
done_testing
