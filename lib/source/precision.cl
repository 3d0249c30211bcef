/* Comes before a program that has a precision mode.  The library defines REAL_IS_DOUBLE and
 * ELEMENT_IS_COMPLEX first, and the caller's macros after. */

#if REAL_IS_DOUBLE
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define CLWRAP_REAL(prefix, lanes) prefix##double##lanes
#define REAL_EPSILON DBL_EPSILON
#define REAL_MIN DBL_MIN
#define REAL_MAX DBL_MAX
#define REAL_PI M_PI
#else
#define CLWRAP_REAL(prefix, lanes) prefix##float##lanes
#define REAL_EPSILON FLT_EPSILON
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define REAL_PI M_PI_F
#endif

typedef CLWRAP_REAL (, ) real;
typedef CLWRAP_REAL (, 2) real2;
typedef CLWRAP_REAL (, 3) real3;
typedef CLWRAP_REAL (, 4) real4;
typedef CLWRAP_REAL (, 8) real8;
typedef CLWRAP_REAL (, 16) real16;

#define convert_real CLWRAP_REAL (convert_, )
#define convert_real2 CLWRAP_REAL (convert_, 2)
#define convert_real3 CLWRAP_REAL (convert_, 3)
#define convert_real4 CLWRAP_REAL (convert_, 4)
#define convert_real8 CLWRAP_REAL (convert_, 8)
#define convert_real16 CLWRAP_REAL (convert_, 16)

#if ELEMENT_IS_COMPLEX

typedef real2 element;

static inline element
element_make (real re, real im)
{
  return (element) (re, im);
}

static inline real
element_real (element a)
{
  return a.x;
}

static inline real
element_imag (element a)
{
  return a.y;
}

static inline element
element_mul (element a, element b)
{
  return (element) (a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* Smith's method: the squares of b's parts could overflow or vanish where the quotient does not. */
static inline element
element_div (element a, element b)
{
  real ratio;

  if (fabs (b.x) >= fabs (b.y))
    {
      ratio = b.y != 0 ? b.y / b.x : 0;
      return (element) (a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
    }
  ratio = b.x / b.y;
  return (element) (a.x * ratio + a.y, a.y * ratio - a.x) / (b.x * ratio + b.y);
}

static inline real
element_abs (element a)
{
  return hypot (a.x, a.y);
}

static inline element
element_exp (element a)
{
  real size = exp (a.x);

  return (element) (size * cos (a.y), a.y != 0 ? size * sin (a.y) : a.y);
}

static inline element
element_log (element a)
{
  return (element) (log (hypot (a.x, a.y)), atan2 (a.y, a.x));
}

/* The larger part comes first, and the other from it, so that nothing cancels. */
static inline element
element_sqrt (element a)
{
  real large = sqrt (fabs (a.x) / 2 + hypot (a.x / 2, a.y / 2));
  real small = large != 0 ? fabs (a.y) / (2 * large) : 0;

  return a.x >= 0 ? (element) (large, copysign (small, a.y))
                  : (element) (small, copysign (large, a.y));
}

#else

typedef real element;

static inline element
element_make (real re, real im)
{
  (void) im;
  return re;
}

static inline real
element_real (element a)
{
  return a;
}

static inline real
element_imag (element a)
{
  (void) a;
  return 0;
}

static inline element
element_mul (element a, element b)
{
  return a * b;
}

static inline element
element_div (element a, element b)
{
  return a / b;
}

static inline real
element_abs (element a)
{
  return fabs (a);
}

static inline element
element_exp (element a)
{
  return exp (a);
}

static inline element
element_log (element a)
{
  return log (a);
}

static inline element
element_sqrt (element a)
{
  return sqrt (a);
}

#endif

static inline element
element_conj (element a)
{
  return element_make (element_real (a), -element_imag (a));
}

static inline real
element_arg (element a)
{
  return atan2 (element_imag (a), element_real (a));
}

static inline real
element_norm (element a)
{
  return dot (a, a);
}
