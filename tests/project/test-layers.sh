#!/bin/sh
# A unit uses only the units before it.  Public headers share types freely, so what goes through
# them is checked in the object files instead.
# shellcheck source=tests/project/tap.sh
. "$G_TEST_SRCDIR/project/tap.sh"

units='base platform profiling command coherence memory-object program-cache source program launch array-io tuning primitives'

# Reads lines of "FILE USED-UNIT WHAT", where FILE is lib/UNIT/NAME.
judge () {
  awk -v units="$units" '
    BEGIN { for (i = split(units, list); i > 0; i--) rank[list[i]] = i }
    { split($1, path, "/") }
    !(path[2] in rank) { print "lib/" path[2] " is not in the list of units" }
    $2 == ".." || ($2 in rank && rank[$2] > rank[path[2]]) { print $1 " uses " $3 }
    END { if (NR == 0) print "found nothing to check" }'
}

includes () {
  grep -E '^ *# *include' lib/*/*.[ch] |
    sed -nE 's,^([^:]*):[^"<]*["<](lib/)?(([^/">]*)/[^">]*).*,\1 \4 \3,p' | judge
}

# From the sources' names, since a build directory keeps the objects of files that have gone.
objects () {
  printf '%s\n' lib/*/*.c | sed -E 's,([^/]*)\.c$,.libs/libunits_la-\1.o,'
}

symbols () {
  objects | (cd "$builddir" && xargs nm -A -g) | awk -F '[: ]+' '
    $2 == "U" { user[++n] = $1; used[n] = $3; next }
    { split($1, path, "/"); home[$NF] = path[2] }
    END { for (i = 1; i <= n; i++) if (used[i] in home) print user[i], home[used[i]], used[i] }' |
    judge
}

# A source file and its header count as one.  tsort names the files of any loop.
cycles () {
  grep -E '^ *# *include "' lib/*/*.[ch] |
    sed -nE 's,^lib/([^:]*)\.[ch]:[^"]*"([^"]*)\.h".*,\1 \2,p' | tsort >/dev/null
}

# Prints each of the library's files that uses a symbol which matches $1, unless it matches $2.
users () {
  objects | (cd "$builddir" && xargs nm -A -u) | awk -F '[: ]+' -v symbol="$1" -v allowed="$2" '
    $NF ~ symbol { seen = 1; if ($1 !~ allowed) print $1 " uses " $NF }
    END { if (!seen) print "found nothing to check" }'
}

# By the sources, since a launch has command/submit.h inline.
enqueuers () {
  grep -lE 'clEnqueue[A-Za-z]+ *\(' lib/*/*.[ch] | awk '
    !/^lib\/command\// { print $0 " enqueues a command" }
    END { if (NR == 0) print "found nothing to check" }'
}

pure_coherence () {
  users '^(cl[A-Z]|g_mutex_|g_cond_|clwrap_lock_)' '^lib/([^c]|command)'
}

# A test that no Makefile fragment names would never run.
unlisted_tests () {
  for test in tests/*/test-*; do
    grep -qF "${test%.*}" tests/*.am tests/*/*.am || echo "$test is in no .am file"
  done
}

expect_silence /layers/every-test-is-listed unlisted_tests
expect_silence /layers/no-cycles cycles
expect_silence /layers/only-command-enqueues enqueuers
expect_silence /layers/coherence-has-no-opencl-or-locks pure_coherence
expect_silence /layers/includes includes
expect_silence /layers/symbols symbols
done_testing
