#!/bin/sh
# The manual agrees with the code.
# shellcheck source=tests/project/tap.sh
. "$G_TEST_SRCDIR/project/tap.sh"

# Each fenced block of code, shell commands apart, is part of an example.  Spacing may differ.
snippets () {
  awk '
    function squeeze(text) { gsub(/[ \t]/, "", text); return text }
    FILENAME ~ /examples/ { examples = examples squeeze($0); next }
    /^```/ && start && !index(examples, code) { print FILENAME ":" start ": not from doc/examples" }
    /^```/ { start = !start && $0 != "```" && $0 != "```sh" ? FNR : 0; code = ""; next }
    { code = code squeeze($0) }' doc/examples/* README.md doc/tutorial.md doc/building.md
}

expect_silence /docs/snippets-come-from-examples snippets
done_testing
