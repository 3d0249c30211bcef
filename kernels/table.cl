/* Operands that an expression indexes itself.  An index outside one gives zero; a negative index
 * converts to a huge one, so one comparison rules out both kinds.  The host defines EACH_TABLE (X),
 * which gives X the operand's number, its types as stored and as a value, the function between
 * them, and whether its elements follow each other. */

typedef struct
{
  global const char *start;
  ulong plane_stride, row_stride; /* in bytes */
  ulong planes, rows, cols;
} ClwrapTable;

/* `where` has the offset and the two strides, and `shape` the three sizes. */
FUNCTION ClwrapTable
make_table (global const void *buffer, ulong4 where, ulong4 shape)
{
  ClwrapTable table = {
    (global const char *) buffer + where.x, where.y, where.z, shape.x, shape.y, shape.z
  };

  return table;
}

#define PACKED_WHERE(shape, Stored) \
  (ulong4) (0, shape.y * shape.z * sizeof (Stored), shape.z * sizeof (Stored), 0)

// clang-format off
#define TABLE_FUNCTIONS(k, Stored, Value, load, is_contiguous) \
  FUNCTION Value \
  clwrap_read_##k (ClwrapTable table, bool inside, ulong offset) \
  { \
    union { uchar bytes[sizeof (Stored)]; Stored stored; } zero = { { 0 } }; \
    Stored stored = inside ? *(global const Stored *) (table.start + offset) : zero.stored; \
  \
    return load (stored); \
  } \
  \
  FUNCTION Value \
  clwrap_index3_##k (ClwrapTable table, ulong plane, ulong row, ulong col) \
  { \
    return clwrap_read_##k (table, plane < table.planes && row < table.rows && col < table.cols, \
                            plane * table.plane_stride + row * table.row_stride + col * sizeof (Stored)); \
  } \
  \
  FUNCTION Value \
  clwrap_index2_##k (ClwrapTable table, ulong row, ulong col) \
  { \
    return clwrap_index3_##k (table, 0, row, col); \
  } \
  \
  FUNCTION Value \
  clwrap_index1_##k (ClwrapTable table, ulong i) \
  { \
    if (is_contiguous) \
      return clwrap_read_##k (table, i < table.planes * table.rows * table.cols, i * sizeof (Stored)); \
    if (table.cols == 1 && table.planes == 1) \
      return clwrap_index3_##k (table, 0, i, 0); \
    return clwrap_index3_##k (table, i / table.cols / table.rows, i / table.cols % table.rows, \
                              i % table.cols); \
  }

EACH_TABLE (TABLE_FUNCTIONS)
// clang-format on
