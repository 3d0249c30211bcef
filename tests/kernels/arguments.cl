/* A kernel for each kind of parameter. */
typedef float real;
typedef struct
{
  int id;
  float weight;
  int next;
} Node;

kernel void
saxpy (float a, global const float *x, global float *y)
{
  y[get_global_id (0)] += a * x[get_global_id (0)];
}

kernel void
integers (char c, uchar uc, short s, int i, uint u, long l, ulong ul, global long *out)
{
  out[0] = c;
  out[1] = uc;
  out[2] = s;
  out[3] = i;
  out[4] = u;
  out[5] = l;
  out[6] = ul;
}

kernel void
store (real value, global real *out)
{
  *out = value;
}

kernel void
quads (global float4 *x, float4 step)
{
  x[get_global_id (0)] += step;
}

kernel void
triples (global float3 *x)
{
  x[0] = 1;
}

kernel void
first_byte (global const void *data, global uchar *out)
{
  *out = data != 0 ? *(global const uchar *) data : 77;
}

kernel void
link (global Node *nodes, Node last)
{
  nodes[get_global_id (0)].next = last.id + last.next;
}

kernel void
lookup (constant int *table, local int *scratch, global int *out)
{
  scratch[get_local_id (0)] = table[get_global_id (0)];
  barrier (CLK_LOCAL_MEM_FENCE);
  out[get_global_id (0)] = scratch[get_local_size (0) - 1 - get_local_id (0)];
}

/* Writes to what callers take for its input, and only to the even places of its output. */
kernel void
scribble (global int *in, global int *out)
{
  if (get_global_id (0) % 2 == 0)
    out[get_global_id (0)] = in[get_global_id (0)];
  in[get_global_id (0)] = -1;
}

kernel void
sum_of_32 (int a0, int a1, int a2, int a3, int a4, int a5, int a6, int a7, int a8, int a9, int b0,
           int b1, int b2, int b3, int b4, int b5, int b6, int b7, int b8, int b9, int c0, int c1,
           int c2, int c3, int c4, int c5, int c6, int c7, int c8, int c9, int d0, global int *out)
{
  *out = a0 + a1 + a2 + a3 + a4 + a5 + a6 + a7 + a8 + a9 + b0 + b1 + b2 + b3 + b4 + b5 + b6 + b7
         + b8 + b9 + c0 + c1 + c2 + c3 + c4 + c5 + c6 + c7 + c8 + c9 + d0;
}

/* Both names are also those of built-in functions. */
kernel void
smoothstep (global int *length)
{
  *length = 3;
}

kernel void
nothing (void)
{
}
