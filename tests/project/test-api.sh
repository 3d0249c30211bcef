#!/bin/sh
# The installed headers, and what the library exports.  Make passes the list of headers.
# shellcheck source=tests/project/tap.sh
. "$G_TEST_SRCDIR/project/tap.sh"

headers="$(for header in $PUBLIC_HEADERS; do echo "$PWD/$header"; done)
$builddir/include/clwrap/version.h"
dependencies=$(pkg-config --cflags glib-2.0 OpenCL | sed 's/\(^\| \)-I/ -isystem /g')

each_header () {
  echo "$headers" | xargs -d '\n' "$@"
}

# A file that includes the header, since compilers warn of a header that is the main file.
compile_alone () {
  case "$*" in
    *c++*) chosen=$headers ;;
    *) chosen=$(echo "$headers" | grep -v '\.hpp$') ;;
  esac
  # shellcheck disable=SC2086 # a list of flags
  echo "$chosen" | xargs -d '\n' -I HEADER "$@" -fsyntax-only \
    -Wall -Wextra -Wconversion -Wshadow -Wundef -pedantic \
    -Iinclude -I"$builddir/include" $dependencies -include HEADER /dev/null
}

# All at once.  GCC 12 knows C23 only as c2x.
compile_as_newer () {
  case $2 in
    c) standard=c2x first=include/clwrap.h ;;
    *) standard=c++20 first=include/clwrap.hpp ;;
  esac
  # shellcheck disable=SC2086 # a list of flags
  "$1" -x "$2" -std=$standard -fsyntax-only -Wall -Wextra -Wconversion -Wshadow -Wundef -pedantic \
    -Iinclude -I"$builddir/include" $dependencies -include $first -include clwrap/interop.h /dev/null
}

# Prints each function's name and, after it, what its comment leaves unsaid.
functions () {
  # shellcheck disable=SC2016 # for awk
  each_header awk '
    /^\/\*\*/ { comment = ""; in_comment = 1 }
    in_comment { comment = comment $0; in_comment = !/\*\//; next }
    /^CLWRAP_API/ || declaration != "" { declaration = declaration " " $0 }
    match(declaration, /[A-Za-z0-9_]+ \(/) {
      printf "%s", substr(declaration, RSTART, RLENGTH - 2)
      if (substr(declaration, 1, RSTART) ~ /\*/ && comment !~ /@(owned|lent)/) printf " ownership"
      if (comment !~ /@threadsafe/) printf " threads"
      if (comment !~ /@(errors|nofail)/) printf " errors"
      print ""
      declaration = comment = ""
    }'
}

undocumented () {
  functions | sed -n 's/ /: its comment does not state:&/p'
}

# Only the version node, CLWRAP_0, is absolute.
exports_differ () {
  {
    functions | awk '{ print $1, "is declared and not exported" }'
    nm -D --defined-only --without-symbol-versions "$builddir/.libs/libclwrap.so" |
      awk '$2 != "A" { print $3, "is exported and not declared" }'
  } | awk '{ seen[$1]++; line[$1] = $0 }
           END { for (name in seen) if (seen[name] == 1) print line[name] }'
}

# Private symbols too, since static linking puts them beside the caller's.
unprefixed () {
  nm -g --defined-only "$builddir/.libs/libunits.a" "$builddir/.libs/libclwrap.so" |
    awk 'NF == 3 && $2 != "A" && $3 !~ /^(clwrap_|__)/ { print $3, "lacks the prefix" }'
}

umbrella () {
  for header in $PUBLIC_HEADERS; do
    case $header in
      include/clwrap.h | include/clwrap.hpp | */interop.h) ;;
      *) grep -qr "#include <${header#include/}>" include || echo "nothing includes $header" ;;
    esac
  done
  # shellcheck disable=SC2086 # a list of flags
  cc -M -Iinclude -I"$builddir/include" $dependencies include/clwrap.h | awk '/CL\/cl/'
}

# Compiles a call whose arguments after the range are $1.
compile_call () {
  # shellcheck disable=SC2086 # a list of flags
  echo "int f (ClwrapKernel *k, ClwrapRange r, ClwrapArray *x, GError *e)
        { return clwrap_kernel_run (k, r, $1); }" |
    cc -x c -std=c11 -pedantic -fsyntax-only -Iinclude -I"$builddir/include" $dependencies \
      -include clwrap.h - 2>&1
}

misplaced_errors () {
  compile_call '&e, 2, x'
  compile_call 'NULL'
  for arguments in '2, x' 'x, &e' 'e, x'; do
    compile_call "$arguments" | grep -q 'error.*comes before' || echo "$arguments compiles"
  done
}

for compiler in gcc:c g++:c++ clang:c clang++:c++; do
  language=${compiler#*:}
  compiler=${compiler%:*}
  if command -v "$compiler" >/dev/null; then
    expect_silence "/api/headers-compile-alone/$compiler" \
      compile_alone "$compiler" -x "$language" -std="${language}11"
    expect_silence "/api/headers-compile-as-c23-or-c++20/$compiler" \
      compile_as_newer "$compiler" "$language"
  else
    skip "/api/headers-compile-alone/$compiler" "$compiler is not installed"
  fi
done
expect_silence /api/a-misplaced-error-does-not-compile misplaced_errors
expect_silence /api/one-header-has-all-but-opencl umbrella
expect_silence /api/comments-state-ownership-threads-and-errors undocumented
expect_silence /api/exports-are-the-declared-functions exports_differ
expect_silence /api/symbols-have-the-prefix unprefixed
done_testing
