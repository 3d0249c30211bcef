/* Parameters of every sort.  The kernels' bodies hardly matter. */
typedef float real;
typedef real weight;
typedef float3 point;
typedef struct
{
  int id;
  char tag;
} Node;
struct Span
{
  long first, last, step;
};

kernel void
five (weight w, global const point *points, constant Node *nodes, struct Span span,
      local real *tile)
{
  tile[get_local_id (0)] = w * points[span.first].x + nodes->id;
}

kernel void
four (unsigned int n, global unsigned char *restrict bytes, global void *any,
      global volatile int4 *v)
{
  bytes[get_global_id (0)] = n;
}
