/* The source of module.spv:
 *
 *   clang-14 -c -O2 -cl-std=CL1.2 -fno-discard-value-names -target spir64 -emit-llvm module.cl
 *   llvm-spirv-14 --spirv-max-version=1.0 module.bc */
typedef struct
{
  uchar tag;
  float3 place;
  short tail[3];
} Node;

typedef struct __attribute__ ((packed))
{
  uchar tag;
  int count;
} Packed;

kernel void
scale (uint n, float a, global const float *x, global uint *out)
{
  out[get_global_id (0)] = n + (uint) (a * x[get_global_id (0)]);
}

kernel void
shapes (Node node, constant Packed *packed, local short4 *tile, global void *any, uchar small)
{
  tile[0] = node.tail[2] + packed->count + small;
  *(global short4 *) any = tile[get_local_id (0)];
}

kernel void
pictures (read_only image3d_t in, write_only image2d_t out, sampler_t sampler)
{
  write_imagef (out, (int2) 0, read_imagef (in, sampler, (int4) 0));
}

kernel void
nothing (void)
{
}
