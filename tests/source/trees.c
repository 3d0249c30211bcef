/* The grammar.  Most of what it makes is legal.  Each tree uses some of the odd features, so that
 * they meet in all combinations and plain trees occur too. */
#include "source/trees.h"

#define N_HEADERS 6
#define FIRST_LEAF 4 /* from here on, headers include nothing else; macros name only these */
#define N_FUNCTIONS 4

typedef enum
{
  SPLICES,
  TRIGRAPHS,
  DIGRAPHS,
  UNIVERSAL_NAMES,
  ODD_COMMENTS,
  MESSAGES,
  MACRO_NAMES,
  INCLUDE_NEXT,
  IMPORTS,
  HAS_INCLUDE,
  PRAGMA_OPERATOR,
  PUSHED_MACROS,
  LINE_DIRECTIVES,
  PLACES, /* __LINE__, __FILE__ and __INCLUDE_LEVEL__ */
  ODD_FUNCTIONS,
  N_FEATURES
} Feature;

typedef struct
{
  GRand *rand;
  guint features;
  GString *text;
  int header; /* the number in the file's name, or -1 for the main file */
  gboolean guarded;
  guint n_values;
} Writer;

const char *const tree_dirs[] = { "a", "b dir", ".", "src", "src/sub", NULL };

static int
below (Writer *writer, int bound)
{
  return g_rand_int_range (writer->rand, 0, bound);
}

static gboolean
one_in (Writer *writer, int count)
{
  return below (writer, count) == 0;
}

static gboolean
has (const Writer *writer, Feature feature)
{
  return (writer->features >> feature & 1) != 0;
}

static gboolean
sometimes (Writer *writer, Feature feature, int count)
{
  return has (writer, feature) && one_in (writer, count);
}

static const char *
pick_from (Writer *writer, const char *const *choices)
{
  return choices[below (writer, (int) g_strv_length ((char **) choices))];
}

#define PICK(...) pick_from (writer, (const char *const[]){ __VA_ARGS__, NULL })

static void
write_comment (Writer *writer)
{
  g_string_append (writer->text, PICK ("/**/", "/* it's */", "/* \" */", "/*/ // */", "/* a\n b */",
                                       "/***/", "/*\n#include \"h5.h\"\n*/", "/*\n#endif\n*/",
                                       "/\\\n* x *\\\n/", "/* \xe9 */", "/* huh?\?) */"));
}

static void
write_punctuation (Writer *writer, char c, const char *digraph, const char *trigraph)
{
  if (sometimes (writer, DIGRAPHS, 4))
    g_string_append (writer->text, digraph);
  else if (sometimes (writer, TRIGRAPHS, 6))
    g_string_append (writer->text, trigraph);
  else
    g_string_append_c (writer->text, c);
}

/* Clang 15 reads stray memory if a splice comes before the parenthesis that ends __has_include. */
static gboolean
may_splice (const char *text, const char *p)
{
  return *p != ')' || (strstr (text, "__has_include") == NULL && strstr (text, "HAS") == NULL);
}

/* In text, ~ is a space that a comment may stand for, ` is the paste operator and @ is an accented
 * letter. */
static void
write_spelt (Writer *writer, const char *text)
{
  for (const char *p = text; *p != '\0'; p++)
    {
      if (sometimes (writer, SPLICES, 60) && may_splice (text, p))
        g_string_append (writer->text, sometimes (writer, TRIGRAPHS, 3) ? "?\?/\n"
                                       : one_in (writer, 4)             ? "\\ \n"
                                                                        : "\\\n");
      if (*p == '~' && sometimes (writer, ODD_COMMENTS, 8))
        write_comment (writer);
      else if (*p == '~')
        g_string_append_c (writer->text, one_in (writer, 20) ? '\t' : ' ');
      else if (*p == '`')
        g_string_append (writer->text, sometimes (writer, DIGRAPHS, 2) ? "%:%:" : "##");
      else if (*p == '@')
        g_string_append (writer->text, has (writer, UNIVERSAL_NAMES)
                                           ? PICK ("é", "\\u00e9", "\\U000000E9")
                                           : "e");
      else if (*p == '#')
        write_punctuation (writer, *p, "%:", "?\?=");
      else if (*p == '{')
        write_punctuation (writer, *p, "<%", "?\?<");
      else if (*p == '}')
        write_punctuation (writer, *p, "%>", "?\?>");
      else
        g_string_append_c (writer->text, *p);
    }
}

static void G_GNUC_PRINTF (2, 3) line (Writer *writer, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list args;

  va_start (args, format);
  text = g_strdup_vprintf (format, args);
  va_end (args);
  if (one_in (writer, 6))
    write_spelt (writer, "~");
  write_spelt (writer, text);
  if (sometimes (writer, ODD_COMMENTS, 6))
    g_string_append (writer->text, sometimes (writer, TRIGRAPHS, 8)
                                       ? " // what?\?/\n#include \"h5.h\""
                                       : PICK (" // it's", " // /*", " // \"",
                                               " // \\\n#include \"h5.h\"", " /* */"));
  g_string_append_c (writer->text, '\n');
}

static void write_block (Writer *writer, guint depth, gboolean in_function);

/* A header that this file can include without an endless cycle, or -1. */
static int
pick_header (Writer *writer)
{
  if (writer->header >= FIRST_LEAF)
    return -1;
  if (writer->guarded && one_in (writer, 4))
    return below (writer, N_HEADERS);
  return writer->header + 1 + below (writer, N_HEADERS - 1 - writer->header);
}

static void
write_include (Writer *writer)
{
  int header = pick_header (writer), leaf = FIRST_LEAF + below (writer, N_HEADERS - FIRST_LEAF);

  if (writer->header >= 0 && sometimes (writer, INCLUDE_NEXT, 3))
    {
      line (writer, "#if~__has_include_next~(<h%d.h>)", writer->header);
      line (writer,
            one_in (writer, 4) && writer->guarded ? "#include_next~\"h%d.h\""
                                                  : "#include_next~<h%d.h>",
            writer->header);
      line (writer, "#endif");
    }
  else if (header < 0)
    return;
  else if (sometimes (writer, MACRO_NAMES, 3))
    {
      if (one_in (writer, 2))
        line (writer, "#include~%s", PICK ("NAME", "NAME", "SAME~(NAME)", "EMPTY~NAME"));
      else
        line (writer,
              one_in (writer, 2) ? "#include~QUOTE~(JOIN(h,~%d).h)" : "#include~ANGLED(h%d.h)",
              leaf);
    }
  else if (sometimes (writer, IMPORTS, 6))
    line (writer, "#import~\"h%d.h\"", header);
  else if (writer->header < 0 && one_in (writer, 6))
    {
      line (writer, "#if~__has_include(\"sub/h%d.h\")", header);
      line (writer, "#include~\"sub/h%d.h\"", header);
      line (writer, "#endif");
    }
  else if (sometimes (writer, ODD_COMMENTS, 5))
    line (writer, "#include~<.//h%d.h>", header);
  else
    line (writer, one_in (writer, 2) ? "#~include~\"h%d.h\"" : "#include<h%d.h>", header);
}

static const char *
pick_number (Writer *writer)
{
  return PICK ("M0", "M1", "M2", "CAF@");
}

static void
write_definition (Writer *writer)
{
  const char *name = pick_number (writer);

  if (sometimes (writer, MACRO_NAMES, 4))
    {
      line (writer, "#undef~NAME");
      line (writer, "#define~NAME~%s", PICK ("\"h4.h\"", "<h4.h>", "\"h5.h\"", "<h5.h>"));
    }
  else if (sometimes (writer, PUSHED_MACROS, 3))
    {
      if (sometimes (writer, PRAGMA_OPERATOR, 2))
        line (writer, "_Pragma~(\"%s_macro(\\\"M%d\\\")\")", PICK ("push", "pop"),
              below (writer, 3));
      else
        line (writer, "#pragma~%s_macro~(\"%s\")", PICK ("push", "pop"), PICK ("M0", "M1", "M2"));
    }
  else if (writer->header < 0 && one_in (writer, 10))
    line (writer, "#undef~GUARD_%d", below (writer, N_HEADERS));
  else
    {
      line (writer, "#undef~%s", name);
      if (!one_in (writer, 4))
        line (writer, "#define~%s~%s", name,
              one_in (writer, 4) ? PICK ("M0", "(M1~+~1)", "TWICE~(M2)", "__DEVICE__", "-1", "2u")
                                 : PICK ("0", "1", "2", "3"));
    }
}

static void
write_condition (Writer *writer, const char *keyword)
{
  const char *name = pick_number (writer);

  if (sometimes (writer, HAS_INCLUDE, 4))
    {
      if (!one_in (writer, 5))
        line (writer,
              one_in (writer, 2) ? "#%s~__has_include~(~\"h%d.h\"~)"
                                 : "#%s~!__has_include(<sub//h%d.h>)",
              keyword, below (writer, N_HEADERS + 2));
      else
        line (writer, "#%s~defined~(%s)~||~HAS~(\"sub/h%d.h\")", keyword, name,
              below (writer, N_HEADERS));
    }
  else if (sometimes (writer, PLACES, 8))
    line (writer, "#%s~%s", keyword, PICK ("__INCLUDE_LEVEL__~>~1", "__LINE__~%~2"));
  else if (one_in (writer, 4))
    line (writer, "#%s~%s", keyword,
          PICK ("defined~cl_khr_on", "defined~(cl_khr_off)", "__DEVICE__~>~1", "!__DEVICE__",
                "defined~VENDOR", "0", "1", "'a'~==~97"));
  else if (one_in (writer, 3))
    line (writer, "#%s~%sdefined~%s", keyword, PICK ("", "!"),
          one_in (writer, 4) ? PICK ("GUARD_2", "GUARD_3", "GUARD_4") : name);
  else
    line (writer, "#%s~%s~%s~%s", keyword, name, PICK (">", "==", "&&", "||", "-", "<", "&"),
          one_in (writer, 2) ? pick_number (writer)
                             : PICK ("0", "1", "2", "TWICE(1)", "JOIN(M,1)"));
}

static void
write_conditional (Writer *writer, guint depth, gboolean in_function)
{
  if (one_in (writer, 3))
    line (writer, "#%s~%s", PICK ("ifdef", "ifndef"),
          one_in (writer, 2) ? pick_number (writer) : PICK ("cl_khr_on", "cl_khr_off", "VENDOR"));
  else
    write_condition (writer, "if");
  write_block (writer, depth + 1, in_function);
  while (one_in (writer, 4))
    {
      if (one_in (writer, 10))
        line (writer, "#%s~%s", PICK ("elifdef", "elifndef"), pick_number (writer));
      else
        write_condition (writer, "elif");
      write_block (writer, depth + 1, in_function);
    }
  if (one_in (writer, 2))
    {
      line (writer, "#else");
      write_block (writer, depth + 1, in_function);
    }
  line (writer, "#~endif");
}

static void
write_line_directive (Writer *writer)
{
  if (one_in (writer, 8))
    line (writer, "#line~%s", PICK ("JOIN(7,~0)", "500~QUOTE(made.y)"));
  else
    line (writer, "#%s%d%s", PICK ("line~", "line~", "~"), 100 * below (writer, 9) + 1,
          PICK ("", "", "~\"made.y\"", "~\"sub\\\\\"", "~\"/*\""));
}

/* Quotes and comment marks where they are not what they seem. */
static void
write_message (Writer *writer)
{
  const char *text = PICK ("don't", "see inc/*.h", "a \" b", "a // b /*", "/* closed */", "x/*");

  if (one_in (writer, 4))
    {
      line (writer, "#if~0");
      line (writer, "%s",
            PICK ("it's off", "#error don't", "#error a /* b\nc */", "#bogus \"", "\"/*"));
      line (writer, "#endif");
    }
  else
    {
      line (writer, "#%s %s", PICK ("warning", "warning", "pragma mark"), text);
      if (one_in (writer, 2))
        write_definition (writer);
      if (one_in (writer, 2))
        write_include (writer);
      if (!one_in (writer, 4))
        line (writer, "/* end */");
    }
}

static const char *
pick_value (Writer *writer)
{
  if (sometimes (writer, PLACES, 2))
    return PICK ("__LINE__", "__LINE__", "__LINE__", "__FILE__", "__INCLUDE_LEVEL__", "HERE",
                 "JOIN(__LI,~NE__)", "__COUNTER__", "__FILE_NAME__", "__BASE_FILE__");
  if (sometimes (writer, ODD_COMMENTS, 3))
    return PICK ("\"/*\"", "\"//\"", "'\"'", "'\\''", "\"\\\"/*\"", "\"*/\"", "\"\\\\\"");
  if (sometimes (writer, TRIGRAPHS, 20))
    return PICK ("1?\?'2", "\"?\?/\"/*\"", "\"what?\?!\"");
  return pick_number (writer);
}

static void
write_statement (Writer *writer)
{
  if (one_in (writer, 8))
    line (writer, "%s;",
          sometimes (writer, ODD_FUNCTIONS, 2)
              ? PICK ("SIZE", "JOIN(get_local,~_id)~(0)", "SAME~(get_group_id)(0)")
              : PICK ("get_global_size~(0)", "barrier~(0)", "get_local_id~(0)"));
  else if (one_in (writer, 2))
    line (writer, "f@%d~();", below (writer, N_FUNCTIONS));
  else
    line (writer, "o[get_global_id~(0)]~=~%s;", pick_value (writer));
}

static void
write_function (Writer *writer, guint depth)
{
  int number = below (writer, N_FUNCTIONS);

  if (sometimes (writer, ODD_FUNCTIONS, 6))
    {
      line (writer, "MAKE~(f@%d,~%s)", number, PICK ("1", "1", "get_num_groups~(0)"));
      return;
    }
  if (sometimes (writer, ODD_FUNCTIONS, 6))
    {
      write_condition (writer, "if");
      line (writer, "int~f@%d~(void)", number);
      line (writer, "#else");
      line (writer, "%s", PICK ("int~f@0~(void)", "HEAD", "int~SAME~(f@2)~(void)"));
      line (writer, "#endif");
    }
  else
    line (writer, "%sint~f@%d~(void)", PICK ("", "static~", "__attribute__~((pure))~"), number);
  line (writer, "{");
  write_block (writer, depth + 1, TRUE);
  line (writer, "}");
}

static void
write_block (Writer *writer, guint depth, gboolean in_function)
{
  for (int left = 1 + below (writer, depth == 0 ? 5 : 3); left > 0; left--)
    {
      int choice = below (writer, 10);

      if (sometimes (writer, LINE_DIRECTIVES, 10))
        write_line_directive (writer);
      else if (sometimes (writer, MESSAGES, 12) && !in_function)
        write_message (writer);
      else if (sometimes (writer, PRAGMA_OPERATOR, 20))
        line (writer, "%s", PICK ("PRAGMA~(unroll 2)", "_Pragma~(\"unroll\")", "#pragma~unroll"));
      else if (choice < 2 && depth < 3)
        write_conditional (writer, depth, in_function);
      else if (choice < 4)
        write_definition (writer);
      else if (in_function)
        write_statement (writer);
      else if (choice < 7)
        write_include (writer);
      else if (choice < 8)
        write_function (writer, depth);
      else
        line (writer, "constant~int~v%u~=~%s;", writer->n_values++, pick_value (writer));
    }
}

static void
write_header (Writer *writer, guint file)
{
  int style = below (writer, 10);
  int guard = one_in (writer, 3) ? writer->header : (int) (10 + file);

  writer->guarded = style < 7;
  if (style < 3)
    line (writer, "#ifndef~GUARD_%d", guard);
  else if (style == 3)
    line (writer, "#if~!defined~(GUARD_%d)", guard);
  else if (style < 7 && sometimes (writer, PRAGMA_OPERATOR, 2))
    line (writer, "%s", PICK ("_Pragma(\"once\")", "_Pragma\n(~\"once\"~)", "PRAGMA~(once)"));
  else if (style < 7)
    line (writer, "#pragma~once");
  if (style <= 3)
    line (writer, "#define~GUARD_%d%s", guard, PICK ("", "", "~1", "~2"));
  if (style == 7 && one_in (writer, 3))
    {
      write_condition (writer, "if");
      line (writer, "#pragma~once");
      line (writer, "#endif");
    }
  write_block (writer, 0, FALSE);
  if (style <= 3)
    line (writer, "#endif");
}

/* Only the macros that the tree's features use, since some take the library down other paths. */
static void
write_main (Writer *writer)
{
  line (writer, "#define~TWICE(x)~((x)~*~2)");
  line (writer, "#define~JOIN(a,~b)~a~`~b");
  line (writer, "#define~SAME(x)~x");
  line (writer, "#define~QUOTED(x)~#x");
  line (writer, "#define~QUOTE(x)~QUOTED(x)");
  if (has (writer, MACRO_NAMES))
    {
      line (writer, "#define~EMPTY");
      line (writer, "#define~ANGLED(x)~<x>");
      line (writer, "#ifndef~NAME\n#define~NAME~\"h5.h\"\n#endif");
    }
  if (has (writer, HAS_INCLUDE))
    line (writer, one_in (writer, 4) ? "#define~HAS(x)~__has_include(x)" : "#define~HAS(x)~0");
  if (has (writer, PRAGMA_OPERATOR))
    line (writer, "#define~PRAGMA(x)~_Pragma(#x)");
  if (has (writer, PLACES))
    line (writer, "#define~HERE~__LINE__");
  if (has (writer, ODD_FUNCTIONS))
    {
      line (writer, "#define~SIZE~get_global_size~(0)");
      line (writer, "#define~HEAD~int~f@1~(void)");
      line (writer, "#define~MAKE(name,~value)~int~name~(void)~{~return~value;~}");
    }
  write_include (writer);
  write_block (writer, 0, FALSE);
  write_include (writer);
  line (writer, "kernel~void~k~(global~long~*o)~{");
  write_block (writer, 1, TRUE);
  line (writer, "}");
}

/* Saves the text as some editor might. */
static void
add_file (Tree *tree, Writer *writer, char *path)
{
  GString *text = g_steal_pointer (&writer->text);

  if (one_in (writer, 10))
    g_string_truncate (text, text->len - 1);
  if (one_in (writer, 10))
    g_string_replace (text, "\n", "\r\n", 0);
  if (one_in (writer, 10))
    g_string_prepend (text, "\xef\xbb\xbf");
  g_ptr_array_add (tree->paths, path);
  g_ptr_array_add (tree->texts, g_string_free (text, FALSE));
}

Tree *
tree_new (guint32 seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  Writer *writer = &(Writer){ .rand = rand, .header = -1, .text = g_string_new (NULL) };
  Tree *tree = g_new0 (Tree, 1);

  for (guint feature = 0; feature < N_FEATURES; feature++)
    writer->features |= (guint) one_in (writer, 3) << feature;
  tree->paths = g_ptr_array_new_with_free_func (g_free);
  tree->texts = g_ptr_array_new_with_free_func (g_free);
  tree->include_dirs = g_ptr_array_new ();
  tree->defines = g_ptr_array_new ();
  tree->vendor = one_in (writer, 8);
  g_ptr_array_add (tree->include_dirs, "a");
  g_ptr_array_insert (tree->include_dirs, below (writer, 2), "b dir");
  if (one_in (writer, 4))
    g_ptr_array_add (tree->include_dirs, (gpointer) PICK ("src", "a", "./b dir", "nowhere"));
  if (one_in (writer, 3))
    g_ptr_array_add (tree->defines, (gpointer) PICK ("M0=1", "M1=0", "NAME=\"h4.h\"", "GUARD_3=1"));

  write_main (writer);
  add_file (tree, writer, g_strdup (TREE_MAIN));
  for (writer->header = 0; writer->header < N_HEADERS; writer->header++)
    for (int dir = 0, sure = below (writer, 3); tree_dirs[dir] != NULL; dir++)
      if (dir == sure || one_in (writer, 5))
        {
          writer->text = g_string_new (NULL);
          write_header (writer, tree->paths->len);
          add_file (tree, writer, g_strdup_printf ("%s/h%d.h", tree_dirs[dir], writer->header));
        }
  return tree;
}

void
tree_free (Tree *tree)
{
  g_ptr_array_unref (tree->paths);
  g_ptr_array_unref (tree->texts);
  g_ptr_array_unref (tree->include_dirs);
  g_ptr_array_unref (tree->defines);
  g_free (tree);
}

char *
tree_pick_header_path (GRand *rand)
{
  const char *dir = tree_dirs[g_rand_int_range (rand, 0, G_N_ELEMENTS (tree_dirs) - 1)];

  return g_strdup_printf ("%s/h%d.h", dir, g_rand_int_range (rand, 0, N_HEADERS + 2));
}
