/* Twenty small kernels.  Number n turns x into 8 (n + 1) x + n. */
#ifdef USE_TYPEDEF
typedef float real;
#else
#define real float
#endif

#define KERNEL(n)                                   \
  kernel void k##n (global real *x)                 \
  {                                                 \
    size_t i = get_global_id (0);                   \
    real sum = n;                                   \
                                                    \
    for (int step = 0; step < 8; step++)            \
      sum = fma (fabs (x[i]), (real) (n + 1), sum); \
    x[i] = sum;                                     \
  }

// clang-format off
KERNEL (0) KERNEL (1) KERNEL (2) KERNEL (3) KERNEL (4)
KERNEL (5) KERNEL (6) KERNEL (7) KERNEL (8) KERNEL (9)
KERNEL (10) KERNEL (11) KERNEL (12) KERNEL (13) KERNEL (14)
KERNEL (15) KERNEL (16) KERNEL (17) KERNEL (18) KERNEL (19)
