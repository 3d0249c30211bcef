#!/bin/sh
# The manual agrees with the code.
# shellcheck source=tests/project/tap.sh
. "$G_TEST_SRCDIR/project/tap.sh"

# Prints a function for each fenced fragment of host code that is not part of an example, and an
# #error for any other such code.  Output, data, shell commands and kernels are left alone.
fragments () {
  awk '
    function squeeze(text) { gsub(/[ \t\n]/, "", text); return text }
    function finish() {
      if (fence ~ /^```(sh|ini|json)?$/ || code ~ /^(kernel|#include <clwrap.random.cl>)/ || index(examples, squeeze(code)))
        return
      printf "int fragment%d (GError %serror) {\n", ++n, code ~ /&error/ ? "*" : "**"
      printf "#line %d \"%s\"\n", start, FILENAME
      print fence == "```c" ? code : "#error this is not part of a file in doc/examples"
      print "return 0; }"
    }
    FILENAME ~ /examples/ { examples = examples squeeze($0); next }
    /^```/ && fence { finish(); fence = ""; next }
    /^```/ { fence = $0; start = FNR + 1; code = ""; next }
    { code = code ($0 == "..." ? "" : $0) "\n" }' doc/examples/*.* doc/examples/embedded/*.* \
    README.md doc/*.md
}

snippets () {
  # shellcheck disable=SC2046 # a list of flags
  fragments | cc -std=c11 -Werror -fsyntax-only -Iinclude -I"$builddir/include" \
    $(pkg-config --cflags glib-2.0 OpenCL) -include tests/project/snippets.h -x c -
}

unlisted_pages () {
  for page in doc/*.md; do
    grep -qF "]($page) |" README.md || echo "the README's table lacks $page"
  done
}

unlisted_variables () {
  grep -ohE '(getenv|read_switch) \("CLWRAP_[A-Z_]+' lib/*/*.c | cut -d '"' -f 2 | while read -r name; do
    grep -q "^| .$name. |" doc/environment.md || echo "doc/environment.md lacks $name"
  done
}

expect_silence /docs/snippets-compile snippets
expect_silence /docs/readme-lists-every-page unlisted_pages
expect_silence /docs/environment-lists-every-variable unlisted_variables
done_testing
