/* Turns a pixel with 8 bits each of red, green and blue into its grey value. */
kernel void
to_grey (global const uint *in, global uint *out)
{
  uint pixel = in[get_global_id (0)];

  out[get_global_id (0)] =
      (77 * (pixel & 0xff) + 150 * (pixel >> 8 & 0xff) + 29 * (pixel >> 16 & 0xff)) >> 8;
}
