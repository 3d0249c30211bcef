m4_define([clwrap_major], [1])
m4_define([clwrap_minor], [1])
m4_define([clwrap_micro], [0])

AC_PREREQ([2.69])
AC_INIT([clwrap], [clwrap_major.clwrap_minor.clwrap_micro])
AC_CONFIG_SRCDIR([include/clwrap.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar dist-xz no-dist-gzip -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_SUBST([CLWRAP_MAJOR], [clwrap_major])
AC_SUBST([CLWRAP_MINOR], [clwrap_minor])
AC_SUBST([CLWRAP_MICRO], [clwrap_micro])

# current:revision:age.  Every release raises revision.  One that adds symbols raises current and
# age instead, and sets revision to 0.  Symbols are never removed, so the soname never changes.
AC_SUBST([CLWRAP_LT_VERSION], [1:0:1])

AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is required (Debian: pkgconf)])])
PKG_INSTALLDIR

CLWRAP_REQUIRE([GLIB], [glib-2.0 >= 2.74], [libglib2.0-dev])
CLWRAP_REQUIRE([OPENCL], [OpenCL], [ocl-icd-opencl-dev])

# Only examples and benchmarks use these.
CLWRAP_OPTIONAL([PNG], [libpng >= 1.6])
CLWRAP_OPTIONAL([CLBLAST], [clblast])
CLWRAP_OPTIONAL([MPI], [mpi-c])
AC_LANG_PUSH([C++])
AC_CHECK_HEADER([boost/compute/version.hpp], [have_boost=yes], [have_boost=no])
AC_OPENMP
AC_LANG_POP([C++])
AM_CONDITIONAL([HAVE_OPENMP], [test -n "$OPENMP_CXXFLAGS"])
AC_ARG_VAR([NVCC], [CUDA compiler, for the benchmark against CUB])
AC_ARG_VAR([NVCCFLAGS], [its flags, such as -arch=sm_90 to build for another machine's GPU])
AC_CHECK_PROG([NVCC], [nvcc], [nvcc])
AM_CONDITIONAL([HAVE_NVCC], [test -n "$NVCC"])
AM_CONDITIONAL([HAVE_BOOST], [test "$have_boost" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARN_FLAGS="-Wall -Wextra -Wconversion -Wshadow -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARN_FLAGS="$WARN_FLAGS -Werror"])
AC_SUBST([WARN_FLAGS])

AC_ARG_ENABLE([lock-checks],
  [AS_HELP_STRING([--enable-lock-checks], [assert the order of locks, and that needed ones are held])])
AS_IF([test "$enable_lock_checks" = yes],
  [AC_DEFINE([CLWRAP_LOCK_CHECKS], [1], [Define to check the use of locks.])])

AC_ARG_ENABLE([installed-tests],
  [AS_HELP_STRING([--enable-installed-tests], [install the test programs too])])
AM_CONDITIONAL([INSTALLED_TESTS], [test "$enable_installed_tests" = yes])

AC_CONFIG_FILES([Makefile clwrap.pc include/clwrap/version.h])
AC_OUTPUT
