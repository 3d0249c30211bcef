kernel void
facts (global real *out)
{
  out[0] = sizeof (real);
  out[1] = sizeof (element);
  out[2] = sizeof (real4);
  out[3] = REAL_IS_DOUBLE + 2 * ELEMENT_IS_COMPLEX;
  out[4] = REAL_EPSILON;
  out[5] = REAL_PI;
  out[6] = REAL_MIN;
  out[7] = REAL_MAX;
  out[8] = convert_real2 ((int2) (1, 3)).y;
  out[9] = sizeof (0.1);
}

kernel void
functions (global const element *as, global const element *bs, global element *out)
{
  element a = as[get_global_id (0)], b = bs[get_global_id (0)];

  out += get_global_id (0) * 10;
  out[0] = a + b - element_make (1, 0);
  out[1] = element_mul (a, b);
  out[2] = element_div (a, b);
  out[3] = element_conj (a);
  out[4] = element_sqrt (a);
  out[5] = element_log (a);
  out[6] = element_exp (a);
  out[7] = element_make (element_abs (a), 0);
  out[8] = element_make (element_arg (a), 0);
  out[9] = element_make (element_norm (a), 0);
}
