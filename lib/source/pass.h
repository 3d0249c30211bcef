/* The state of one walk over a program's files, and the steps that all its directives share. */
#pragma once

#include "source/branches.h"
#include "source/splice-state.h"

/* What a pass does only for the programs that need it, so that the others keep their keys. */
typedef enum
{
  CLWRAP_CARE_REAL_NAMES = 1 << 0,
  CLWRAP_CARE_EXACT_LINES = 1 << 1, /* follow #line also through macros and uncertain branches */
  CLWRAP_CARE_LEVELS = 1 << 2,      /* tell the compiler where headers begin and end */
  CLWRAP_CARE_HAS_INCLUDE_IN_MACROS = 1 << 3,
  CLWRAP_CARE_PRAGMAS_IN_CODE = 1 << 4,
  CLWRAP_CARE_LINE_IN_CONDITIONS = 1 << 5,
} ClwrapCare;

/* One walk over the roots. */
typedef struct
{
  ClwrapSplice *splice;
  GString *text;
  ClwrapCare care;
  ClwrapMacros *macros;
  ClwrapBranches branches;
  ClwrapWordIndex *index; /* NULL unless macros may hide a word that matters */
  GHashTable *once;       /* the inputs that have been seen to use _Pragma ("once") */
  GPtrArray *open;        /* the inputs that are being copied */
  GStringChunk *strings;
  GPtrArray *rescans; /* ClwrapDirectives, whose operands the macros refer to */
  gssize budget;      /* for expansions */
  gsize rescanned;    /* bytes */
  guint n_includes;
  gboolean named_by_macro;
  gboolean relies_on_macros; /* in a way that no #error in a dead branch would check */
  gboolean start_again;
} ClwrapPass;

/* A file that is being copied. */
typedef struct
{
  ClwrapInput *input;
  guint next_place;
  guint include_depth;
  guint outer_depth; /* of the conditionals around its text */
  ClwrapNumbering numbering;
  const ClwrapDirectives *directives;
  guint next; /* the index of the directive to follow next */
} ClwrapFrame;

/* Lends the innermost branch. */
ClwrapBranch *clwrap_pass_branch (ClwrapPass *pass);

/* Whether the compiler may skip the current branch although it reads the rest of the file. */
gboolean clwrap_pass_is_uncertain (ClwrapPass *pass, const ClwrapFrame *frame);

/* Says that the next line of the text is this line of the file. */
void clwrap_pass_mark_line (ClwrapPass *pass, const ClwrapFrame *frame, guint line);

/* Appends the text between two offsets in the file. */
void clwrap_pass_copy (ClwrapPass *pass, const ClwrapFrame *frame, gsize start, gsize end);

/* Writes one line in place of a directive, and keeps the numbers of the lines that follow. */
void clwrap_pass_rewrite (ClwrapPass *pass, const ClwrapDirective *directive, const char *start,
                          const char *rest);

/* The name of a macro that the library defines to remember something of a file. */
const char *clwrap_pass_macro_for (ClwrapPass *pass, const char *prefix, const ClwrapInput *input);

/* Whether a clean text holds all these words, or has macros that may give them. */
gboolean clwrap_pass_may_give (ClwrapPass *pass, const char *text, ClwrapWords wanted);

void clwrap_pass_note_doubt (ClwrapPass *pass, const ClwrapFrame *frame, guint line,
                             const char *reason, gboolean asked);

/* Lends the compiler's answer to the next question, or returns NULL. */
const char *clwrap_pass_take_answer (ClwrapPass *pass, const ClwrapFrame *frame, guint line,
                                     const char *reason);

/* Writes the question that clwrap_pass_take_answer() had no answer to.  What follows is compiled
 * only if the compiler skips it. */
void clwrap_pass_write_question (ClwrapPass *pass, const ClwrapFrame *frame, guint line,
                                 const char *subject, gboolean condition);

/* Returns NULL if it has written a question instead.  The caller then marks the next line. */
char *clwrap_pass_expand_or_ask (ClwrapPass *pass, const ClwrapFrame *frame, guint line,
                                 const char *subject, ClwrapMacroUse use, const char *reason);
