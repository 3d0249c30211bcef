ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = \
	-I$(top_srcdir)/include -I$(top_builddir)/include -I$(top_srcdir)/lib -I$(top_srcdir)/tests \
	-include config.h -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74 \
	$(patsubst -I%,-isystem %,$(GLIB_CFLAGS) $(OPENCL_CFLAGS))
AM_CFLAGS = -std=c11 $(WARN_FLAGS) -Wmissing-prototypes -Wstrict-prototypes
AM_CXXFLAGS = -std=c++11 $(WARN_FLAGS)
LDADD = libclwrap.la $(GLIB_LIBS) -lm

# Each fragment adds to these.
bin_PROGRAMS =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
test_programs =
test_scripts =
bench_programs =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = LICENSE NEWS build-aux/quickstart lib/libclwrap.map
include_HEADERS = include/clwrap.h include/clwrap.hpp
pkginclude_HEADERS = include/clwrap/array.hpp include/clwrap/handle.hpp include/clwrap/kernel.hpp \
	include/clwrap/tuner.hpp
nodist_pkginclude_HEADERS = include/clwrap/version.h
pkgconfig_DATA = clwrap.pc

# The units are built once, into an archive that tests of private functions can link too.
noinst_LTLIBRARIES = libunits.la
libunits_la_SOURCES =
libunits_la_CPPFLAGS = $(AM_CPPFLAGS) -DG_LOG_DOMAIN='"clwrap"'
libunits_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden -fno-semantic-interposition -fno-plt
libunits_la_LIBADD = $(GLIB_LIBS) $(OPENCL_LIBS) -lm -lpthread

# nodelete: GLib's thread pools and quarks keep pointers into the library after a dlclose.
lib_LTLIBRARIES = libclwrap.la
libclwrap_la_SOURCES =
libclwrap_la_LIBADD = libunits.la
libclwrap_la_LDFLAGS = -version-info $(CLWRAP_LT_VERSION) -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/libclwrap.map -Wl,-z,nodelete -Wl,-Bsymbolic-functions
EXTRA_libclwrap_la_DEPENDENCIES = lib/libclwrap.map

# A .cl file that the library embeds becomes a list of bytes.
list_bytes = $(MKDIR_P) $(@D) && od -An -v -td1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
lib/%.cl.inc: $(srcdir)/lib/%.cl
	$(AM_V_GEN)$(list_bytes)

include lib/base/unit.am
include lib/platform/unit.am
include lib/profiling/unit.am
include lib/command/unit.am
include lib/coherence/unit.am
include lib/memory-object/unit.am
include lib/program-cache/unit.am
include lib/source/unit.am
include lib/program/unit.am
include lib/launch/unit.am
include lib/array-io/unit.am
include lib/tuning/unit.am
include lib/primitives/unit.am

include tools/tools.am

include doc/doc.am
include doc/examples/examples.am
include doc/examples/saxpy.am
include doc/examples/memory.am
include doc/examples/primitives.am
include doc/examples/tuning.am

include tests/tests.am
include tests/variants.am
include tests/cluster/cluster.am

include tests/bench/bench.am

include tests/project/project.am
include tests/installed.am
include build-aux/abi.am
include build-aux/lint.am
