typedef struct
{
  char tag;
  int value;
} Padded;

/* Right if `shift` is 0 and `hole` is not an index. */
kernel void
copy (global float *in, global float *out, int shift, int hole)
{
  int i = get_global_id (0);

  if (i != hole)
    out[i + shift] = in[i];
}

kernel void
add_one (global const float *x, int index)
{
  ((global float *) x)[index] += 1;
}

/* Writes every value that a byte can have, and no padding. */
kernel void
write_all (global uchar *bytes, global float *vectors, global Padded *structs, global int *runs,
           int hole)
{
  int i = get_global_id (0);

  if (i != hole)
    bytes[i] = i;
  vectors[i] = i;
  structs[i].tag = 1;
  structs[i].value = i;
  runs[i]++;
}

kernel void
write_three_lanes (global float3 *vectors, int lanes)
{
  for (int lane = 0; lane < lanes; lane++)
    ((global float *) vectors)[get_global_id (0) * 4 + lane] = lane;
}
