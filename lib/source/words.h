/* The few words whose effect reaches beyond the tokens of the joined text, such as __FILE__ and
 * _Pragma, and where macros may produce them. */
#pragma once

#include "source/lexer.h"

typedef enum
{
  CLWRAP_WORD_FILE = 1 << 0,  /* the name of a file can show in the result */
  CLWRAP_WORD_LINE = 1 << 1,  /* the number of a line can */
  CLWRAP_WORD_LEVEL = 1 << 2, /* the depth of includes can */
  CLWRAP_WORD_TIME = 1 << 3,  /* the time can */
  /* The compiler reads a file that the library does not, or may do so. */
  CLWRAP_WORD_READS = 1 << 4,
  CLWRAP_WORD_HAS_INCLUDE = 1 << 5,
  CLWRAP_WORD_PRAGMA_OPERATOR = 1 << 6,
  CLWRAP_WORD_STATE_PRAGMA = 1 << 7, /* once or pop_macro, which change what is included later */
  CLWRAP_WORD_PASTE = 1 << 8,
  CLWRAP_WORD_PREFIX = 1 << 9, /* an identifier that pasting could extend to one of these words */
  CLWRAP_WORD_LINE_DIRECTIVE = 1 << 10,
  CLWRAP_WORD_RARE = 1 << 11, /* syntax with which release 1.0 examined no kernel */
} ClwrapWords;

/* What a token is.  *name, which may be NULL, is set to a static text that names it in a message.
 */
ClwrapWords clwrap_words_of_token (const ClwrapToken *token, const char **name);

/* Code can be passed over quickly up to the first character that may belong to such a word, or that
 * only the lexer understands.  From p, which lies between tokens, this returns the last place
 * before that character which does too, and sets *stop to the character. */
const char *clwrap_words_skip_plain_code (const char *p, const char **stop);

/* Whether the tokens of these texts, pasted together in any order, can spell word. */
gboolean clwrap_can_be_pasted (const char *word, GPtrArray *texts, ClwrapDialect dialect);

/* The words that they can spell so. */
ClwrapWords clwrap_words_by_pasting (GPtrArray *texts, ClwrapDialect dialect);

/* Which words each macro may expand to, by any of its definitions. */
typedef struct _ClwrapWordIndex ClwrapWordIndex;

/* A macro that pastes may also expand to `pasted`. */
ClwrapWordIndex *clwrap_word_index_new (ClwrapWords pasted);
void clwrap_word_index_free (ClwrapWordIndex *index);

/* definition is the clean operand of a #define. */
void clwrap_word_index_add (ClwrapWordIndex *index, const char *definition);

/* The words that the macros in a clean text may expand to.  Those of the text itself are added to
 * *own, which may be NULL. */
ClwrapWords clwrap_word_index_find (ClwrapWordIndex *index, const char *text, ClwrapWords *own);
