/* Light that meets a thin absorbing film head-on, by Airy's formula.  In a complex precision mode
 * an `element` is a complex number: + and - work as they are, and so does a product with a `real`.
 */

kernel void
reflect (global const element *permittivities, real thickness, global element *amplitudes)
{
  const element one = element_make (1, 0);
  element index = element_sqrt (permittivities[get_global_id (0)]);
  element at_surface = element_div (one - index, one + index);
  element round_trip = element_exp (element_mul (element_make (0, 4 * REAL_PI * thickness), index));

  amplitudes[get_global_id (0)] =
      element_div (element_mul (at_surface, one - round_trip),
                   one - element_mul (element_mul (at_surface, at_surface), round_trip));
}
