/* The one lexer of OpenCL C: translation phases 1 to 3, as clang carries them out.  It reads text
 * whose lines end in LF, and keeps no state beyond a ClwrapLexer, which may be copied. */
#pragma once

#include <glib.h>

typedef enum
{
  CLWRAP_DIALECT_C,
  CLWRAP_DIALECT_CXX,   /* C++ for OpenCL: raw strings and digit separators, but no trigraphs */
  CLWRAP_DIALECT_CLEAN, /* one line, from which trigraphs, splices and comments have gone */
} ClwrapDialect;

typedef enum
{
  CLWRAP_TOKEN_END,
  CLWRAP_TOKEN_NEWLINE,
  CLWRAP_TOKEN_DIRECTIVE, /* the # that starts a line */
  CLWRAP_TOKEN_IDENTIFIER,
  CLWRAP_TOKEN_NUMBER,
  CLWRAP_TOKEN_LITERAL,     /* a string or a character; one that is not closed ends with its line */
  CLWRAP_TOKEN_HEADER_NAME, /* in angle brackets */
  CLWRAP_TOKEN_MESSAGE,     /* the rest of a #warning, #error or #pragma mark */
  CLWRAP_TOKEN_PUNCTUATOR,
  CLWRAP_TOKEN_OTHER, /* a character that has no place in C */
} ClwrapTokenKind;

typedef struct
{
  ClwrapTokenKind kind;
  const char *start, *end;
  gboolean escaped;   /* it holds a splice, a trigraph or a universal character name */
  char punctuator[4]; /* its usual spelling, also for a digraph; empty for other kinds */
} ClwrapToken;

typedef struct
{
  const char *p;
  ClwrapDialect dialect;
  /* Read as in a branch that is skipped.  Header names and messages are then ordinary tokens, so a
   * comment can start inside one. */
  gboolean skipping;
  GString *clean;        /* if set, receives what is read, with a space for each comment */
  GPtrArray *odd_spaces; /* if set, receives the start and end of each no-break space and its kin */
  gboolean unterminated; /* the text ended inside a comment or a raw string */
  int context;           /* private: what the tokens so far on this line make of the next */
} ClwrapLexer;

/* text must be the start of a line. */
static inline ClwrapLexer
clwrap_lexer_new (const char *text, ClwrapDialect dialect)
{
  return (ClwrapLexer){ .p = text, .dialect = dialect };
}

/* Reads the next token, and returns its kind. */
ClwrapTokenKind clwrap_lexer_next (ClwrapLexer *lexer, ClwrapToken *token);

/* Reads the next token, and returns FALSE if that ends the line or the text. */
static inline gboolean
clwrap_lexer_next_on_line (ClwrapLexer *lexer, ClwrapToken *token)
{
  return clwrap_lexer_next (lexer, token) > CLWRAP_TOKEN_NEWLINE;
}

/* Reads past the end of the line. */
void clwrap_lexer_skip_line (ClwrapLexer *lexer);

/* Sets name to an identifier in the one spelling that all its spellings have, and returns that. */
const char *clwrap_token_get_name (const ClwrapToken *token, GString *name);

/* Whether token is this identifier, number or punctuator. */
gboolean clwrap_token_is (const ClwrapToken *token, const char *text);

/* The last no-break space or one of its kin, even in a comment or a literal; or NULL. */
const char *clwrap_find_last_odd_space (const char *text);

/* Replaces each trigraph in text by the character that it stands for. */
void clwrap_replace_trigraphs (char *text);

guint clwrap_count_lines (const char *text, const char *end);

/* text as a C string literal. */
char *clwrap_quote (const char *text);

/* The rest read text of CLWRAP_DIALECT_CLEAN. */

const char *clwrap_skip_space (const char *text);

/* The token that starts at text, which must not be a space. */
ClwrapToken clwrap_token_at (const char *text);

/* Each of these is 0 if no such token starts at text.  A header name may also be in quotes. */
gsize clwrap_token_length (const char *text);
gsize clwrap_identifier_length (const char *text);
gsize clwrap_header_name_length (const char *text);

/* The "name" or <name> at the start of text, or NULL. */
char *clwrap_header_name_dup (const char *text);

/* The identifier at text as clwrap_token_get_name() spells it, or an empty string. */
char *clwrap_identifier_dup (const char *text);

/* If text starts with this whole word, what follows it and its spaces; else NULL. */
const char *clwrap_skip_word (const char *text, const char *word);
