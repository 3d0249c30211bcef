#include "profiling/trace-reader.h"

static gboolean
take (const char **text, char c)
{
  *text += strspn (*text, " \t\r\n");
  if (**text != c)
    return FALSE;
  ++*text;
  return TRUE;
}

static char *
parse_string (const char **text)
{
  GString *string = g_string_new (NULL);

  g_assert_true (take (text, '"'));
  for (char c; (c = *(*text)++) != '"';)
    {
      g_autofree char *digits = NULL;
      guint64 code = 0;

      g_assert_cmpuint ((guchar) c, >=, ' ');
      if (c == '\\' && (c = *(*text)++) == 'u')
        {
          digits = g_strndup (*text, 4);
          g_assert_true (strlen (digits) == 4
                         && g_ascii_string_to_unsigned (digits, 16, 1, 0xffff, &code, NULL));
          g_string_append_unichar (string, (gunichar) code);
          *text += 4;
          continue;
        }
      g_assert_true ((*text)[-2] != '\\' || c == '"' || c == '\\'
                     || g_str_has_suffix (string->str, "\\"));
      g_string_append_c (string, c);
    }
  return g_string_free (string, FALSE);
}

/* The part of JSON that a trace needs: no signs, exponents or literals. */
static GVariant *
parse_number (const char **text)
{
  const char *start = *text;
  gsize digits = strspn (start, G_CSET_DIGITS);

  g_assert_true (digits == 1 || (digits > 1 && *start != '0'));
  *text += digits;
  if (**text == '.')
    {
      g_assert_true (g_ascii_isdigit (*++*text));
      *text += strspn (*text, G_CSET_DIGITS);
    }
  return g_variant_new_double (g_ascii_strtod (start, NULL));
}

static GVariant *
parse_value (const char **text)
{
  gboolean object = take (text, '{');
  char closer = object ? '}' : ']';
  GVariantBuilder members;

  if (!object && !take (text, '['))
    return **text == '"' ? g_variant_new_take_string (parse_string (text)) : parse_number (text);
  g_variant_builder_init (&members, G_VARIANT_TYPE (object ? "a{sv}" : "av"));
  for (gboolean first = TRUE; !take (text, closer); first = FALSE)
    {
      g_autofree char *key = NULL;

      g_assert_true (first || take (text, ','));
      if (!object)
        {
          g_variant_builder_add (&members, "v", parse_value (text));
          continue;
        }
      key = parse_string (text);
      g_assert_true (take (text, ':'));
      g_variant_builder_add (&members, "{sv}", key, parse_value (text));
    }
  return g_variant_builder_end (&members);
}

double
slice_number (GVariant *slice, const char *key)
{
  double number = 0;

  g_variant_lookup (slice, key, "d", &number);
  return number;
}

const char *
slice_text (GVariant *slice, const char *key)
{
  const char *text = NULL;

  g_variant_lookup (slice, key, "&s", &text);
  return text;
}

static gpointer
id_of (GVariant *event, const char *key)
{
  return GUINT_TO_POINTER ((guint) slice_number (event, key));
}

static GVariant *
flatten (GVariant *event, GVariant *arguments, const char *process, const char *thread)
{
  GVariantDict slice;
  GVariantIter iter;
  const char *key;
  GVariant *value;

  g_assert_nonnull (process);
  g_assert_nonnull (thread);
  g_variant_dict_init (&slice, event);
  g_variant_iter_init (&iter, arguments);
  while (g_variant_iter_loop (&iter, "{&sv}", &key, &value))
    g_variant_dict_insert_value (&slice, key, value);
  g_variant_dict_insert (&slice, "process", "s", process);
  g_variant_dict_insert (&slice, "thread", "s", thread);
  return g_variant_ref_sink (g_variant_dict_end (&slice));
}

static int
compare_slices (gconstpointer a, gconstpointer b)
{
  static const char *const keys[] = { "tid", "ts", "dur" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      double difference = slice_number (*(GVariant *const *) a, keys[i])
                          - slice_number (*(GVariant *const *) b, keys[i]);

      if (difference != 0)
        return (difference > 0) != (i == 2) ? 1 : -1;
    }
  return 0;
}

static void
assert_nested (GPtrArray *slices)
{
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (double));

  g_ptr_array_extend (sorted, slices, NULL, NULL);
  g_ptr_array_sort (sorted, compare_slices);
  for (guint i = 0; i < sorted->len; i++)
    {
      double start = slice_number (sorted->pdata[i], "ts"),
             end = start + slice_number (sorted->pdata[i], "dur");

      if (i > 0 && id_of (sorted->pdata[i], "tid") != id_of (sorted->pdata[i - 1], "tid"))
        g_array_set_size (ends, 0);
      while (ends->len > 0 && g_array_index (ends, double, ends->len - 1) < start + 1e-4)
        g_array_set_size (ends, ends->len - 1);
      if (ends->len > 0)
        g_assert_cmpfloat (end, <, g_array_index (ends, double, ends->len - 1) + 1e-4);
      g_array_append_val (ends, end);
    }
}

GVariant *
trace_read_events (const char *path)
{
  g_autoptr (GVariant) root = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *contents = NULL;
  const char *text;
  GVariant *events;
  gsize length;

  assert_ok (g_file_get_contents (path, &contents, &length, &error));
  g_assert_true (g_utf8_validate_len (contents, length, NULL));
  text = contents;
  root = g_variant_ref_sink (parse_value (&text));
  g_assert_cmpstr (text, ==, "\n");
  g_assert_true (g_variant_lookup (root, "traceEvents", "@av", &events));
  return events;
}

GPtrArray *
trace_read (const char *path)
{
  GPtrArray *slices = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  g_autoptr (GHashTable) processes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GHashTable) threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GVariant) all = trace_read_events (path);
  g_autoptr (GVariantIter) events = g_variant_iter_new (all);
  GVariant *event;

  while (g_variant_iter_loop (events, "v", &event))
    {
      g_autoptr (GVariant) arguments =
          g_variant_lookup_value (event, "args", G_VARIANT_TYPE_VARDICT);

      if (g_str_equal (slice_text (event, "ph"), "X"))
        g_ptr_array_add (slices, flatten (event, arguments,
                                          g_hash_table_lookup (processes, id_of (event, "pid")),
                                          g_hash_table_lookup (threads, id_of (event, "tid"))));
      else if (g_str_equal (slice_text (event, "name"), "process_name"))
        g_hash_table_insert (processes, id_of (event, "pid"),
                             g_strdup (slice_text (arguments, "name")));
      else
        g_hash_table_insert (threads, id_of (event, "tid"),
                             g_strdup (slice_text (arguments, "name")));
    }
  assert_nested (slices);
  return slices;
}

GPtrArray *
trace_select (GPtrArray *slices, const char *category, const char *name)
{
  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < slices->len; i++)
    if (g_str_equal (slice_text (slices->pdata[i], "cat"), category)
        && (name == NULL || g_str_equal (slice_text (slices->pdata[i], "name"), name)))
      g_ptr_array_add (chosen, slices->pdata[i]);
  return chosen;
}

GVariant *
trace_only (GPtrArray *slices, const char *category, const char *name)
{
  g_autoptr (GPtrArray) chosen = trace_select (slices, category, name);

  g_assert_cmpuint (chosen->len, ==, 1);
  return chosen->pdata[0];
}

double
trace_sum (GPtrArray *slices, const char *category, const char *key)
{
  g_autoptr (GPtrArray) chosen = trace_select (slices, category, NULL);
  double sum = 0;

  for (guint i = 0; i < chosen->len; i++)
    sum += slice_number (chosen->pdata[i], key);
  return sum;
}
