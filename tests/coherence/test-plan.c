/* The planner, against a model that has a value for each byte of each copy.  No device is needed.
 *
 * Steps become commands on queues, which run late and in any order that their waits allow.  So a
 * wait that is missing shows as a wrong value. */
#include "coherence/byte-map.h"
#include "coherence/plan.h"
#include "coherence/uses.h"

#define N_COPIES 7
#define N_QUEUES 3
#define LOST 0xff

typedef struct
{
  ClwrapHolder holder;
  ClwrapUses uses;
  guint8 memory[SIZE];
} Copy;

/* It copies, or stores values, or with neither copy to write compares `from` with the values. */
typedef struct
{
  Copy *from, *to;
  ByteMap bytes;
  guint8 values[SIZE];
  guint64 waits[N_QUEUES];
} Command;

typedef struct
{
  GQueue pending;
  guint64 issued, ended;
} Queue;

typedef struct
{
  GRand *random;
  ClwrapCoherence coherence;
  Copy copies[N_COPIES];
  Queue queues[N_QUEUES];
  guint8 values[SIZE]; /* what the array holds */
} Model;

static void
run_until (Model *model, Queue *queue, guint64 serial)
{
  for (; queue->ended < serial; queue->ended++)
    {
      g_autofree Command *command = g_queue_pop_head (&queue->pending);

      for (guint i = 0; i < N_QUEUES; i++)
        run_until (model, &model->queues[i], command->waits[i]);
      for (gsize i = 0; i < SIZE; i++)
        if (command->bytes.has[i] && command->to != NULL)
          command->to->memory[i] =
              command->from != NULL ? command->from->memory[i] : command->values[i];
        else if (command->bytes.has[i] && command->values[i] != LOST)
          g_assert_cmpuint (command->from->memory[i], ==, command->values[i]);
    }
}

static void
use_copy (Model *model, Command *command, Queue *queue, Copy *copy, const ClwrapByteSet *bytes)
{
  const ClwrapByteSet *host_bytes = copy->holder.on_host ? bytes : NULL;
  gboolean writes = copy == command->to, is_new;

  for (guint i = 0; i < copy->uses.count; i++)
    {
      const ClwrapUse *use = &copy->uses.items[i];
      guint64 *wait = &command->waits[(Queue *) use->queue - model->queues];

      if (use->queue != queue)
        *wait = MAX (*wait, clwrap_use_find_conflict (use, writes, host_bytes));
    }
  clwrap_uses_add (&copy->uses, queue, queue->issued, writes ? bytes : NULL, host_bytes,
                   queue->issued - queue->issued % 3, &is_new);
}

static void
submit (Model *model, Copy *from, Copy *to, const ClwrapByteSet *bytes)
{
  Queue *queue = &model->queues[below (model->random, N_QUEUES)];
  Command *command = g_new0 (Command, 1);

  *command = (Command){ .from = from, .to = to, .bytes = map_of_set (bytes) };
  memcpy (command->values, model->values, SIZE);
  queue->issued++;
  if (from != NULL)
    use_copy (model, command, queue, from, bytes);
  if (to != NULL)
    use_copy (model, command, queue, to, bytes);
  g_queue_push_tail (&queue->pending, command);
}

/* Whether a holder at the site, or any on the host for NULL, has the byte. */
static gboolean
is_at (const Model *model, const ByteMap *current, gconstpointer site, gsize byte)
{
  for (guint i = 0; i < N_COPIES; i++)
    if (current[i].has[byte]
        && (site != NULL ? model->copies[i].holder.site == site : model->copies[i].holder.on_host))
      return TRUE;
  return FALSE;
}

/* A step moves only wanted bytes that its destination lacks, and only as far as it must. */
static void
check_step (const Model *model, const ClwrapStep *step, const Copy *target, const ByteMap *wanted)
{
  ByteMap bytes = map_of_set (&step->bytes), zeros = map_of_set (&model->coherence.zeros);
  ByteMap current[N_COPIES];

  for (guint i = 0; i < N_COPIES; i++)
    current[i] = map_of_set (&model->copies[i].holder.current);
  for (gsize i = 0; i < SIZE; i++)
    {
      if (!bytes.has[i])
        continue;
      g_assert_true (wanted->has[i] && !current[(Copy *) step->to - model->copies].has[i]);
      g_assert_cmpint (zeros.has[i], ==, step->kind == CLWRAP_STEP_ZERO);
      if (step->kind == CLWRAP_STEP_ZERO)
        continue;
      g_assert_true (current[(Copy *) step->from - model->copies].has[i]);
      if (step->from->site == step->to->site)
        continue;
      g_assert_true (step->from->on_host != step->to->on_host);
      g_assert_false (is_at (model, current, target->holder.site, i));
      g_assert_true (step->from->on_host || !is_at (model, current, NULL, i));
    }
}

static void
carry_out (Model *model, const ClwrapStep *step)
{
  gboolean widens = below (model->random, 3) == 0
                    && clwrap_box_is_contiguous (&step->to->extent.box)
                    && (step->from == NULL || clwrap_box_is_contiguous (&step->from->extent.box));
  g_auto (ClwrapByteSet) bytes =
      widens ? clwrap_step_widen (step, 8) : clwrap_set_copy (&step->bytes);
  guint8 values[SIZE];

  g_assert_true (clwrap_set_covers (&bytes, &step->bytes));
  memcpy (values, model->values, SIZE);
  if (step->kind == CLWRAP_STEP_ZERO)
    memset (model->values, 0, SIZE);
  submit (model, (Copy *) step->from, (Copy *) step->to, &bytes);
  memcpy (model->values, values, SIZE);
  clwrap_step_commit (&model->coherence, step);
}

static void
read_in (Model *model, Copy *target, const ClwrapBox *around, const ClwrapByteSet *bytes)
{
  g_auto (ClwrapPlan) plan = clwrap_plan_fetch (&model->coherence, &target->holder, around, bytes);
  ByteMap wanted = map_of_set (bytes), current;
  gsize lost = 0;

  for (guint i = 0; plan.steps != NULL && i < plan.steps->len; i++)
    {
      check_step (model, &g_array_index (plan.steps, ClwrapStep, i), target, &wanted);
      carry_out (model, &g_array_index (plan.steps, ClwrapStep, i));
    }
  current = map_of_set (&target->holder.current);
  for (gsize i = 0; i < SIZE; i++)
    if (wanted.has[i])
      {
        lost += model->values[i] == LOST;
        g_assert_cmpint (current.has[i], ==, model->values[i] != LOST);
      }
  g_assert_cmpuint (plan.lost, ==, lost);
  submit (model, target, NULL, bytes);
}

static void
set_values (Model *model, const ClwrapByteSet *bytes, guint8 value)
{
  ByteMap map = map_of_set (bytes);

  for (gsize i = 0; i < SIZE; i++)
    if (map.has[i])
      model->values[i] = value;
}

static void
take_step (Model *model)
{
  Copy *copy = &model->copies[below (model->random, N_COPIES)];
  Queue *queue = &model->queues[below (model->random, N_QUEUES)];
  ClwrapBox box =
      below (model->random, 3) == 0 ? copy->holder.extent.box : random_box (model->random);
  g_auto (ClwrapByteSet) extent = clwrap_set_of_box (&copy->holder.extent.box);
  g_auto (ClwrapByteSet) asked = clwrap_set_of_box (&box);
  g_auto (ClwrapByteSet) bytes = clwrap_set_intersection (&asked, &extent);
  gsize kind = below (model->random, 20);

  if (clwrap_set_is_empty (&bytes))
    return;
  if (kind < 10)
    read_in (model, copy, &box, &bytes);
  else if (kind < 16)
    {
      set_values (model, &bytes, (guint8) (1 + below (model->random, LOST - 1)));
      submit (model, NULL, copy, &bytes);
      clwrap_coherence_write (&model->coherence, &copy->holder, &box, &bytes);
    }
  else if (kind == 16)
    {
      set_values (model, &bytes, 0);
      clwrap_coherence_zero (&model->coherence, &box, &bytes);
    }
  else if (kind == 17)
    {
      set_values (model, &bytes, LOST);
      clwrap_coherence_write (&model->coherence, NULL, &box, &bytes);
    }
  else
    run_until (model, queue, queue->issued);
}

/* The host has a whole and a partial copy, one device has three copies, and another has two. */
static void
set_up (Model *model, gboolean shared)
{
  static const char devices[2];
  const gconstpointer sites[N_COPIES] = { shared ? &devices[0] : NULL,
                                          shared ? &devices[1] : NULL,
                                          &devices[0],
                                          &devices[0],
                                          &devices[0],
                                          &devices[1],
                                          &devices[1] };

  for (guint i = 0; i < N_COPIES; i++)
    {
      ClwrapHolder *holder = &model->copies[i].holder;

      holder->site = sites[i];
      holder->on_host = i == 0 || sites[i] == NULL;
      holder->extent.box =
          i == 0 || i == 2 || i == 5 ? clwrap_box_of_range (0, SIZE) : random_box (model->random);
      clwrap_box_index_add (&model->coherence.holders, &holder->extent);
      memset (model->copies[i].memory, LOST, SIZE);
    }
  model->coherence.host = &model->copies[0].holder;
  model->coherence.zeros = clwrap_set_of_span ((ClwrapSpan){ 0, SIZE });
}

static void
tear_down (Model *model)
{
  for (guint i = 0; i < N_QUEUES; i++)
    run_until (model, &model->queues[i], model->queues[i].issued);
  for (guint i = 0; i < N_COPIES; i++)
    {
      clwrap_set_clear (&model->copies[i].holder.current);
      while (model->copies[i].uses.count > 0)
        clwrap_uses_remove (&model->copies[i].uses, 0);
    }
  clwrap_set_clear (&model->coherence.zeros);
}

static void
test_plans_move_just_what_is_stale (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < rounds (400); round++)
    {
      Model model = { .random = random };

      set_up (&model, round % 2 == 0);
      for (guint step = 0; step < 60; step++)
        take_step (&model);
      tear_down (&model);
    }
}

/* A host and two devices, each with room for the whole array. */
typedef struct
{
  ClwrapCoherence coherence;
  ClwrapHolder holders[3];
  ClwrapBox whole;
} Trio;

static void
trio_set_up (Trio *trio, gconstpointer size)
{
  trio->whole = clwrap_box_of_range (0, GPOINTER_TO_SIZE (size));
  for (guint i = 0; i < 3; i++)
    {
      trio->holders[i] = (ClwrapHolder){ .extent.box = trio->whole,
                                         .on_host = i == 0,
                                         .site = i > 0 ? &trio->holders[i] : NULL };
      clwrap_box_index_add (&trio->coherence.holders, &trio->holders[i].extent);
    }
  trio->coherence.host = &trio->holders[0];
}

static void
trio_tear_down (Trio *trio, G_GNUC_UNUSED gconstpointer size)
{
  for (guint i = 0; i < 3; i++)
    clwrap_set_clear (&trio->holders[i].current);
}

static void
test_the_richest_copy_comes_first (Trio *trio, G_GNUC_UNUSED gconstpointer size)
{
  g_auto (ClwrapByteSet) all = clwrap_set_of_box (&trio->whole);
  g_auto (ClwrapPlan) plan = { 0 };

  trio->holders[1].current = clwrap_set_of_box (&(ClwrapBox){ 0, 2, 8, 1, 8, 0 });
  trio->holders[2].current = clwrap_set_copy (&all);
  plan = clwrap_plan_fetch (&trio->coherence, &trio->holders[0], &trio->whole, &all);
  g_assert_cmpuint (plan.steps->len, ==, 1);
  g_assert_true (g_array_index (plan.steps, ClwrapStep, 0).from == &trio->holders[2]);
}

static void
test_clashing_strides_are_gathered (Trio *trio, G_GNUC_UNUSED gconstpointer size)
{
  const ClwrapBox first = { 0, 4, 5000, 1, 400, 0 }, next = { 4, 4, 5000, 1, 400, 0 };
  const ClwrapBox other = { 0, 4, 4000, 1, 404, 0 };
  g_auto (ClwrapByteSet) first_bytes = clwrap_set_of_box (&first);
  g_auto (ClwrapByteSet) next_bytes = clwrap_set_of_box (&next);
  g_auto (ClwrapByteSet) other_bytes = clwrap_set_of_box (&other);
  g_auto (ClwrapByteSet) range = clwrap_set_of_span (clwrap_box_bounds (&other));
  g_auto (ClwrapPlan) plan = { 0 };

  clwrap_coherence_write (&trio->coherence, &trio->holders[1], &first, &first_bytes);
  g_assert_null (
      clwrap_plan_gather (&trio->coherence, &trio->holders[2], &other, &other_bytes).steps);
  trio->holders[0].current = clwrap_set_of_box (&trio->whole);
  clwrap_coherence_write (&trio->coherence, &trio->holders[1], &first, &first_bytes);
  g_assert_null (
      clwrap_plan_gather (&trio->coherence, &trio->holders[2], &next, &next_bytes).steps);

  plan = clwrap_plan_gather (&trio->coherence, &trio->holders[2], &other, &other_bytes);
  for (guint i = 0; i < plan.steps->len; i++)
    clwrap_step_commit (&trio->coherence, &g_array_index (plan.steps, ClwrapStep, i));
  g_assert_true (clwrap_set_covers (&trio->holders[2].current, &range));
  for (guint i = 0; i < 3; i++)
    g_assert_false (clwrap_sets_clash (&trio->holders[i].current, &other_bytes));
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/plan/moves-just-what-is-stale", test_plans_move_just_what_is_stale);
  g_test_add ("/plan/the-richest-copy-comes-first", Trio, GSIZE_TO_POINTER (64), trio_set_up,
              test_the_richest_copy_comes_first, trio_tear_down);
  g_test_add ("/plan/clashing-strides-are-gathered", Trio, GSIZE_TO_POINTER (2000000), trio_set_up,
              test_clashing_strides_are_gathered, trio_tear_down);
  return support_run ();
}
