/** @file
 * Descriptions of C structs. */
#pragma once

#include <clwrap/element.h>

G_BEGIN_DECLS

/** @defgroup description Described structs
 * @ingroup base
 * A description gives the library a struct's fields.  Launches then check them against the kernel's
 * own struct, and expressions can name them.  See @ref structs.
 * @{ */

/** The name, size and fields of a struct.  It never changes and lasts as long as the process, and
 * equal descriptions are one object.
 * @since 1.1 */
typedef struct _ClwrapDescription ClwrapDescription;

/** One field of a struct, as #clwrap_describe finds it.
 * @since 1.1 */
typedef struct
{
  const char *name; /**< An identifier. */
  gsize offset;     /**< As `offsetof` gives it. */
  gsize size;       /**< Of the whole field, in bytes. */
  gsize lengths[2]; /**< Of an array: `{ 3, 0 }` for `w[3]`, and zeros for no array. */
  ClwrapType type;  /**< Of the field, or of an array's elements. */
  const ClwrapDescription *description; /**< Of that type if it is a struct; may be NULL. */
} ClwrapField;

/** Describes a struct of @p size bytes: the function under #clwrap_describe.  The fields may come
 * in any order, and need not be all.  Only the last word of @p name is kept.
 * @lent It lasts as long as the process.
 * @threadsafe
 * @errors #CLWRAP_ERROR_INVALID for a bad name or type, or fields that overlap or leave the struct;
 * #CLWRAP_ERROR_LIMIT for more than 256 fields with those of the structs inside.
 * @since 1.1 */
CLWRAP_API const ClwrapDescription *clwrap_describev (const char *name, gsize size,
                                                      const ClwrapField *fields, gsize n_fields,
                                                      GError **error);

/** Returns OpenCL C that declares the struct, and the structs inside it, with the host's layout.
 * Several such texts can go into one program.
 * @lent It lasts as long as the process.
 * @threadsafe @nofail
 * @since 1.1 */
CLWRAP_API const char *clwrap_description_get_declaration (const ClwrapDescription *description);

/** Describes the struct @p c_type.  After the error come the names of up to 32 fields.  In place of
 * a name, `(name, description)` describes a struct inside, and `(name, type)` gives a #ClwrapType
 * that C cannot tell, as for a `cl_float3` or a `cl_half`.
 * @since 1.1 */
#define clwrap_describe(c_type, ...) CLWRAP_DESCRIBE_ (c_type, __VA_ARGS__)

/** @} */

G_END_DECLS

/** @cond */

/* clang-format off */
/* The number of arguments after the first. */
#define CLWRAP_COUNT_(...) CLWRAP_PICK_ (__VA_ARGS__, \
  32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, \
  15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define CLWRAP_PICK_(e, \
  a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
  a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, n, ...) n
#define CLWRAP_OPEN_(...) __VA_ARGS__
#define CLWRAP_FIRST_(first, ...) first

/* CLWRAP_EACH_ (F, x, e, a, b) becomes F (x, a), F (x, b),  and with only e it becomes { 0 }. */
#define CLWRAP_EACH_(F, x, ...) \
  G_PASTE (G_PASTE (CLWRAP_EACH, CLWRAP_COUNT_ (__VA_ARGS__)), _) (F, x, __VA_ARGS__)
#define CLWRAP_EACH0_(F, x, e) { 0 }
#define CLWRAP_EACH1_(F, x, e, a) F (x, a),
#define CLWRAP_EACH2_(F, x, e, a, ...) F (x, a), CLWRAP_EACH1_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH3_(F, x, e, a, ...) F (x, a), CLWRAP_EACH2_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH4_(F, x, e, a, ...) F (x, a), CLWRAP_EACH3_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH5_(F, x, e, a, ...) F (x, a), CLWRAP_EACH4_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH6_(F, x, e, a, ...) F (x, a), CLWRAP_EACH5_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH7_(F, x, e, a, ...) F (x, a), CLWRAP_EACH6_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH8_(F, x, e, a, ...) F (x, a), CLWRAP_EACH7_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH9_(F, x, e, a, ...) F (x, a), CLWRAP_EACH8_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH10_(F, x, e, a, ...) F (x, a), CLWRAP_EACH9_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH11_(F, x, e, a, ...) F (x, a), CLWRAP_EACH10_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH12_(F, x, e, a, ...) F (x, a), CLWRAP_EACH11_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH13_(F, x, e, a, ...) F (x, a), CLWRAP_EACH12_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH14_(F, x, e, a, ...) F (x, a), CLWRAP_EACH13_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH15_(F, x, e, a, ...) F (x, a), CLWRAP_EACH14_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH16_(F, x, e, a, ...) F (x, a), CLWRAP_EACH15_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH17_(F, x, e, a, ...) F (x, a), CLWRAP_EACH16_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH18_(F, x, e, a, ...) F (x, a), CLWRAP_EACH17_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH19_(F, x, e, a, ...) F (x, a), CLWRAP_EACH18_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH20_(F, x, e, a, ...) F (x, a), CLWRAP_EACH19_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH21_(F, x, e, a, ...) F (x, a), CLWRAP_EACH20_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH22_(F, x, e, a, ...) F (x, a), CLWRAP_EACH21_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH23_(F, x, e, a, ...) F (x, a), CLWRAP_EACH22_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH24_(F, x, e, a, ...) F (x, a), CLWRAP_EACH23_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH25_(F, x, e, a, ...) F (x, a), CLWRAP_EACH24_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH26_(F, x, e, a, ...) F (x, a), CLWRAP_EACH25_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH27_(F, x, e, a, ...) F (x, a), CLWRAP_EACH26_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH28_(F, x, e, a, ...) F (x, a), CLWRAP_EACH27_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH29_(F, x, e, a, ...) F (x, a), CLWRAP_EACH28_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH30_(F, x, e, a, ...) F (x, a), CLWRAP_EACH29_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH31_(F, x, e, a, ...) F (x, a), CLWRAP_EACH30_ (F, x, e, __VA_ARGS__)
#define CLWRAP_EACH32_(F, x, e, a, ...) F (x, a), CLWRAP_EACH31_ (F, x, e, __VA_ARGS__)

/* A field is `name`, or `(name, more)`, for which the first macro here adds an argument. */
#define CLWRAP_IF_PAIR_(...) ~, ~
#define CLWRAP_THIRD_(a, b, c, ...) c
#define CLWRAP_APPLY_(F, ...) F (__VA_ARGS__)
#define CLWRAP_CHOOSE_(...) CLWRAP_THIRD_ (__VA_ARGS__)
#define CLWRAP_FIELD_(T, field) \
  CLWRAP_CHOOSE_ (CLWRAP_IF_PAIR_ field, CLWRAP_PAIR_FIELD_, CLWRAP_NAME_FIELD_, ~) (T, field)
#define CLWRAP_PAIR_FIELD_(T, pair) CLWRAP_APPLY_ (CLWRAP_FIELD_WITH_, T, CLWRAP_OPEN_ pair)
#define CLWRAP_FIELD_WITH_(T, name, more) CLWRAP_REFINE_ (CLWRAP_NAME_FIELD_ (T, name), more)
#define CLWRAP_NAME_FIELD_(T, name) \
  clwrap_field_ (#name, offsetof (T, name), CLWRAP_MEASURE_ (CLWRAP_MEMBER_ (T, name)))

/* `first` is the size of the field's first item, and `second` that of its first item in turn. */
static inline ClwrapField
clwrap_field_ (const char *name, gsize offset, gsize size, int dimensions, gsize first,
               gsize second, ClwrapType type)
{
  ClwrapField field;

  field.name = name;
  field.offset = offset;
  field.size = size;
  field.lengths[0] = dimensions > 0 ? size / first : 0;
  field.lengths[1] = dimensions > 1 ? first / second : 0;
  field.type = type;
  field.description = NULL;
  return field;
}

static inline ClwrapField
clwrap_field_of_type_ (ClwrapField field, ClwrapType type)
{
  field.type = type;
  return field;
}

static inline ClwrapField
clwrap_field_described_ (ClwrapField field, const ClwrapDescription *description)
{
  field.description = description;
  return field;
}

#ifndef __cplusplus

#define CLWRAP_MEMBER_(T, name) (((T *) 0)->name)
#define CLWRAP_IS_ARRAY_(x) \
  (!__builtin_types_compatible_p (__typeof__ (x), __typeof__ ((void) 0, (x))))
#define CLWRAP_ITEM_(x) (*__builtin_choose_expr (CLWRAP_IS_ARRAY_ (x), (x), &(x)))
#define CLWRAP_MEASURE_(x) \
  sizeof (x), CLWRAP_IS_ARRAY_ (x) + CLWRAP_IS_ARRAY_ (CLWRAP_ITEM_ (x)), sizeof (CLWRAP_ITEM_ (x)), \
  sizeof (CLWRAP_ITEM_ (CLWRAP_ITEM_ (x))), \
  CLWRAP_ELEMENT_AT ((__typeof__ (CLWRAP_ITEM_ (CLWRAP_ITEM_ (x))) *) 0)
#define CLWRAP_REFINE_(field, more) \
  _Generic ((more), ClwrapType: clwrap_field_of_type_, default: clwrap_field_described_) (field, more)
#define CLWRAP_DESCRIBE_(T, ...) \
  clwrap_describev (#T, sizeof (T), \
                    (const ClwrapField[]) { CLWRAP_EACH_ (CLWRAP_FIELD_, T, __VA_ARGS__) }, \
                    CLWRAP_COUNT_ (__VA_ARGS__), CLWRAP_FIRST_ (__VA_ARGS__, ~))

#else

extern "C++" {

template <typename T> using ClwrapItem_ = typename std::remove_extent<T>::type;

static inline ClwrapField
clwrap_refine_ (ClwrapField field, ClwrapType type) { return clwrap_field_of_type_ (field, type); }

static inline ClwrapField
clwrap_refine_ (ClwrapField field, const ClwrapDescription *description)
{
  return clwrap_field_described_ (field, description);
}

template <gsize N>
static inline const ClwrapDescription *
clwrap_describe_ (const char *name, gsize size, const ClwrapField (&fields)[N], GError **error)
{
  return clwrap_describev (name, size, fields, N, error);
}

}

#define CLWRAP_MEMBER_(T, name) decltype (T::name)
#define CLWRAP_MEASURE_(M) \
  sizeof (M), int (std::rank<M>::value), sizeof (ClwrapItem_<M>), \
  sizeof (ClwrapItem_<ClwrapItem_<M>>), \
  CLWRAP_ELEMENT_AT (static_cast<ClwrapItem_<ClwrapItem_<M>> *> (nullptr))
#define CLWRAP_REFINE_(field, more) clwrap_refine_ (field, more)
#define CLWRAP_DESCRIBE_(T, ...) \
  clwrap_describe_ (#T, sizeof (T), { CLWRAP_EACH_ (CLWRAP_FIELD_, T, __VA_ARGS__) }, \
                    CLWRAP_FIRST_ (__VA_ARGS__, ~))

#endif
/* clang-format on */

/** @endcond */
