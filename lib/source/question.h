/* Asks the compiler what some text expands to, where the library cannot tell.
 *
 * A question is an #include of a file that does not exist, and whose name is the expansion.  If the
 * compiler reaches it, the build stops at once and its log holds the answer.  The library then
 * finds the header itself, since no driver follows the manual's search order. */
#pragma once

#include <glib.h>

/* Appends the lines that must come before a question. */
void clwrap_question_prepare (GString *text, gboolean condition);

/* Appends the one line that asks about a clean text.  In a condition, `defined` and __has_include
 * come back unanswered. */
void clwrap_question_ask (GString *text, guint number, const char *subject, gboolean condition);

/* The answer in a compiler's log, as clean text, or NULL.  Sets *number to that of its question. */
char *clwrap_question_read_answer (const char *log, guint *number);

/* An answer to a question about a condition, as a condition that expands no further. */
char *clwrap_question_restore_condition (const char *answer);
