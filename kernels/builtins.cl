/* PoCL spends a fifth of a second of each build on the declarations of OpenCL's built-in functions.
 * A kernel set with `few_builtins` is built without them there, and gets these instead.  Each is
 * declared for every scalar type that it has, or an atomic one for its only pointer, so that a call
 * means what it would anywhere. */

#define BUILTIN __attribute__ ((overloadable, const))
// clang-format off
#define EACH_INTEGER_TYPE(declare) \
  declare (char) declare (uchar) declare (short) declare (ushort) declare (int) declare (uint) \
  declare (long) declare (ulong)
#define DECLARE_FOR_INTEGER(type) BUILTIN type min (type, type); BUILTIN type mul_hi (type, type);
#define DECLARE_FOR_FLOAT(type) BUILTIN type min (type, type); BUILTIN type fabs (type); BUILTIN type fma (type, type, type);

BUILTIN size_t get_global_id (uint);
BUILTIN size_t get_global_size (uint);
BUILTIN size_t get_group_id (uint);
BUILTIN size_t get_num_groups (uint);

__attribute__ ((overloadable)) uint atomic_inc (volatile global uint *);
__attribute__ ((overloadable)) uint atomic_or (volatile global uint *, uint);
__attribute__ ((overloadable)) uint atomic_xchg (volatile global uint *, uint);

EACH_INTEGER_TYPE (DECLARE_FOR_INTEGER)
DECLARE_FOR_FLOAT (float)
#ifdef cl_khr_fp64
DECLARE_FOR_FLOAT (double)
#endif
// clang-format on
