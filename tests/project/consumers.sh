#!/bin/sh
# Builds and runs the tutorial's program against the installed library, found by pkg-config alone,
# in each way that doc/building.md shows; then the one that embeds its kernels.
# For `make installcheck` and autopkgtest.
# shellcheck disable=SC2046 # pkg-config prints lists of flags
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")"/../../doc/examples/* "$work"
chmod -R u+w "$work"
cd "$work"
export CLWRAP_CACHE_DIR="$work/clwrap" POCL_CACHE_DIR="$work/pocl"
unset MAKEFLAGS MAKELEVEL

expect_result () {
  name=$1
  shift
  result=$("$@")
  echo "$name: $result"
  [ "$result" = '12 24 36 48' ]
}

cc -std=c11 -Wall -Wextra -Werror saxpy.c $(pkg-config --cflags --libs clwrap) -o c
expect_result C ./c

c++ -std=c++11 -Wall -Wextra -Werror -x c++ saxpy.c $(pkg-config --cflags --libs clwrap) -o c++
expect_result C++ ./c++

c++ -Wall -Wextra -Werror saxpy.cc $(pkg-config --cflags --libs clwrap) -o hpp
expect_result clwrap.hpp ./hpp

# A library configured without --enable-static has no archive.
if [ "${1-}" = --require-static ] || [ -f "$(pkg-config --variable=libdir clwrap)/libclwrap.a" ]; then
  cc saxpy.c $(pkg-config --static --cflags --libs clwrap | sed 's/-lclwrap/-l:libclwrap.a/') -o static
  if ldd static | grep libclwrap; then
    exit 1
  fi
  expect_result static ./static
fi

make -s -f saxpy.mk
expect_result Make ./saxpy

meson setup by-meson >/dev/null
meson compile -C by-meson >/dev/null
expect_result Meson by-meson/saxpy

cmake -B by-cmake >/dev/null
cmake --build by-cmake >/dev/null
expect_result CMake by-cmake/saxpy

expect_result ctypes python3 saxpy.py

# Each build must notice that a header has changed, and each program must run without the kernels.
build_embedded () {
  make -s -f scale.mk
  meson compile -C by-meson >/dev/null
  cmake --build by-cmake >/dev/null
}

mv embedded 'with space'
cd 'with space'
cp kernels/include/factor.h factor.h.right
echo '#define FACTOR 0' >kernels/include/factor.h
meson setup by-meson >/dev/null
cmake -B by-cmake >/dev/null
build_embedded
sleep 1
cat factor.h.right >kernels/include/factor.h
build_embedded
rm -r kernels
expect_result 'Make, embedded' ./scale
expect_result 'Meson, embedded' by-meson/scale
expect_result 'CMake, embedded' by-cmake/scale
