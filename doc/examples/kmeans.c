/* k-means clustering, shared between the device and the host.
 *
 * The device labels the points and adds them up, and the host moves the centres.  The points are a
 * const argument, so they go up once.  The labels are not read until the end, so they stay there.
 *
 * Run it beside kmeans.cl. */
#include <clwrap.h>
#include <math.h>

#define N_POINTS 4096
#define K 5
#define N_SLICES 64
#define ROUNDS 8

typedef struct
{
  float x, y;
} Point;

typedef struct
{
  float x, y, count, unused;
} Sum;

#define POINT CLWRAP_VECTOR (CLWRAP_FLOAT, 2)
#define SUM CLWRAP_VECTOR (CLWRAP_FLOAT, 4)

/* sums has n_slices entries for each cluster.  A centre without points stays where it is. */
static void
move_centres (Point *centres, const Sum *sums, int n_slices)
{
  for (int cluster = 0; cluster < K; cluster++)
    {
      Sum total = { 0 };

      for (int i = 0; i < n_slices; i++, sums++)
        total = (Sum){ total.x + sums->x, total.y + sums->y, total.count + sums->count, 0 };
      if (total.count > 0)
        centres[cluster] = (Point){ total.x / total.count, total.y / total.count };
    }
}

static gboolean
cluster (ClwrapContext *context, const Point *data, Point *centres, guint32 *labels_out,
         GError **error)
{
  g_autoptr (ClwrapProgram) program = NULL;
  g_autoptr (ClwrapKernel) label_points = NULL;
  g_autoptr (ClwrapKernel) sum_slices = NULL;
  g_autoptr (ClwrapArray) points = NULL;
  g_autoptr (ClwrapArray) labels = NULL;
  g_autoptr (ClwrapArray) sums = NULL;

  if (!(program = clwrap_program_new_from_file (context, "kmeans.cl", NULL, error))
      || !(label_points = clwrap_kernel_new (program, "label_points", error))
      || !(sum_slices = clwrap_kernel_new (program, "sum_slices", error))
      || !(points = clwrap_array_new_copy (context, POINT, N_POINTS, data, error))
      || !(labels = clwrap_array_new (context, CLWRAP_UINT, N_POINTS, error))
      || !(sums = clwrap_array_new_2d (context, SUM, K, N_SLICES, error)))
    return FALSE;

  for (int round = 0; round < ROUNDS; round++)
    {
      g_autoptr (ClwrapMapping) result = NULL;

      if (!clwrap_kernel_run (label_points, clwrap_range_for (points), error, points,
                              clwrap_arg_host (POINT, centres, K, CLWRAP_READ), K,
                              clwrap_overwrite (labels))
          || !clwrap_kernel_run (sum_slices, clwrap_range_for (sums), error, points, labels,
                                 N_POINTS, clwrap_overwrite (sums))
          || !(result = clwrap_array_map (sums, CLWRAP_READ, error)))
        return FALSE;
      move_centres (centres, clwrap_mapping_get_data (result), N_SLICES);
    }
  return clwrap_array_read (labels, 0, N_POINTS, labels_out, error);
}

static float
distance (Point a, Point b)
{
  return hypotf (a.x - b.x, a.y - b.y);
}

static void
cluster_in_c (const Point *points, Point *centres, guint32 *labels)
{
  for (int round = 0; round < ROUNDS; round++)
    {
      Sum sums[K] = { { 0 } };

      for (int i = 0; i < N_POINTS; i++)
        {
          guint32 label = 0;

          for (guint32 other = 1; other < K; other++)
            if (distance (points[i], centres[other]) < distance (points[i], centres[label]))
              label = other;
          labels[i] = label;
          sums[label].x += points[i].x;
          sums[label].y += points[i].y;
          sums[label].count++;
        }
      move_centres (centres, sums, 1);
    }
}

/* K blobs around a circle. */
static void
scatter (Point *points)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < N_POINTS; i++)
    {
      double angle = 2 * G_PI * (i % K) / K;

      points[i].x = (float) (10 * cos (angle) + g_rand_double_range (random, -3.5, 3.5));
      points[i].y = (float) (10 * sin (angle) + g_rand_double_range (random, -3.5, 3.5));
    }
}

int
main (void)
{
  static Point points[N_POINTS], centres[K], expected_centres[K];
  static guint32 labels[N_POINTS], expected_labels[N_POINTS];
  const guint64 needed = sizeof points + ROUNDS * sizeof centres;
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) context = clwrap_context_new (NULL, &error);
  guint64 uploaded;
  int wrong = 0;

  scatter (points);
  memcpy (centres, points, sizeof centres);
  memcpy (expected_centres, points, sizeof centres);
  if (context == NULL || !cluster (context, points, centres, labels, &error))
    {
      g_printerr ("kmeans: %s\n", error->message);
      return 1;
    }

  cluster_in_c (points, expected_centres, expected_labels);
  for (int i = 0; i < N_POINTS; i++)
    wrong += labels[i] != expected_labels[i];
  for (int i = 0; i < K; i++)
    {
      g_print ("Centre %d: (%.3f, %.3f)\n", i, centres[i].x, centres[i].y);
      wrong += !(distance (centres[i], expected_centres[i]) < 1e-3f);
    }
  uploaded = clwrap_context_get_counter (context, CLWRAP_COUNTER_BYTES_TO_DEVICE);
  g_print ("%d labels and centres differ from plain C after %d rounds.\n", wrong, ROUNDS);
  g_print ("%" G_GUINT64_FORMAT
           " bytes went up; the points once and the centres each round are %" G_GUINT64_FORMAT
           ".\n",
           uploaded, needed);
  return wrong > 0 || uploaded > needed;
}
