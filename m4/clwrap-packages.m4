# CLWRAP_REQUIRE(PREFIX, MODULE, DEBIAN-PACKAGE)
# Stops, and names the package to install, unless pkg-config knows MODULE.
AC_DEFUN([CLWRAP_REQUIRE],
  [PKG_CHECK_MODULES([$1], [$2], [], [AC_MSG_ERROR([$2 is required (Debian: $3)])])])

# CLWRAP_OPTIONAL(PREFIX, MODULE)
# Sets the Automake conditional HAVE_PREFIX if pkg-config knows MODULE.
AC_DEFUN([CLWRAP_OPTIONAL],
  [PKG_CHECK_MODULES([$1], [$2], [have_$1=yes], [have_$1=no])
   AM_CONDITIONAL([HAVE_$1], [test "$have_$1" = yes])])
