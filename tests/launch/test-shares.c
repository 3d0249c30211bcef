/* How a team's shares follow its members' speed, on made-up times. */
#include <math.h>

#include "launch/shares.h"
#include "support/support.h"

typedef struct
{
  double seconds[2]; /* that each member would take for a whole call */
  double exchange;
  double noise; /* as a fraction, up to which a piece takes longer */
} Machine;

static ClwrapContext *
new_team (void)
{
  g_autoptr (ClwrapContext) first = support_context ();
  g_autoptr (GError) error = NULL;
  g_autoptr (ClwrapContext) second = clwrap_context_new_sibling (first, &error);
  ClwrapContext *team;

  assert_ok (team = clwrap_context_new_team ((ClwrapContext *[]){ first, second }, 2, &error));
  return team;
}

/* Returns how often the shares changed.  *n_timed may be NULL. */
static guint
make_calls (ClwrapContext *team, Machine machine, guint count, guint *n_timed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (count);
  guint changes = 0;

  for (guint call = 0; call < count; call++)
    {
      double before = clwrap_context_get_share (team, 0);
      ClwrapTimes times = { .exchange = machine.exchange };

      if (!clwrap_shares_want_times (team))
        continue;
      for (guint i = 0; i < 2; i++)
        if (clwrap_context_get_share (team, i) > 0)
          times.alone[i] = machine.seconds[i] * (1 + machine.noise * g_rand_double (rand));
      clwrap_shares_add_times (team, &times);
      changes += clwrap_context_get_share (team, 0) != before;
      if (n_timed != NULL)
        ++*n_timed;
    }
  return changes;
}

static void
test_follow_speed_and_settle (void)
{
  g_autoptr (ClwrapContext) team = new_team ();
  const Machine machine = { { 3, 1 }, 0.01, 0.05 };
  guint n_timed = 0;

  g_assert_cmpuint (make_calls (team, machine, 8, NULL), ==, 1);
  g_assert_cmpfloat_with_epsilon (clwrap_context_get_share (team, 1), 0.75, 0.01);
  g_assert_cmpuint (make_calls (team, machine, 10000, &n_timed), ==, 0);
  g_assert_cmpuint (n_timed, <, 120);
  make_calls (team, (Machine){ { 1, 1 }, 0, 0 }, 1100, NULL);
  g_assert_cmpfloat_with_epsilon (clwrap_context_get_share (team, 1), 0.5, 0.01);
}

static void
test_ignore_a_first_compilation (void)
{
  g_autoptr (ClwrapContext) team = new_team ();

  make_calls (team, (Machine){ { 500, 1 }, 0, 0 }, 1, NULL);
  g_assert_cmpuint (make_calls (team, (Machine){ { 1, 1 }, 0, 0.05 }, 5000, NULL), ==, 0);
}

static void
test_leave_out_what_does_not_help (void)
{
  g_autoptr (ClwrapContext) slow_partner = new_team ();
  g_autoptr (ClwrapContext) small_work = new_team ();

  g_assert_cmpuint (make_calls (slow_partner, (Machine){ { 1, 30 }, 0, 0.05 }, 3000, NULL), ==, 1);
  g_assert_cmpfloat (clwrap_context_get_share (slow_partner, 0), ==, 1);

  make_calls (small_work, (Machine){ { 1e-4, 1.1e-4 }, 1e-4, 0 }, 8, NULL);
  g_assert_cmpfloat (clwrap_context_get_share (small_work, 1), ==, 0);
  make_calls (small_work, (Machine){ { 1, 1 }, 1e-4, 0 }, 100, NULL);
  g_assert_cmpfloat_with_epsilon (clwrap_context_get_share (small_work, 1), 0.5, 0.03);
}

static void
test_given_shares_stay (void)
{
  g_autoptr (ClwrapContext) team = new_team ();
  g_autoptr (ClwrapContext) plain = support_context ();
  g_autoptr (GError) error = NULL;

  assert_ok (
      clwrap_context_set_shares (team, (double[]){ G_MAXDOUBLE, G_MAXDOUBLE / 3 }, 2, &error));
  assert_fails (clwrap_context_set_shares (team, (double[]){ 0, 0 }, 2, &error),
                CLWRAP_ERROR_INVALID, "every share is 0");
  assert_fails (clwrap_context_set_shares (team, (double[]){ 1, NAN }, 2, &error),
                CLWRAP_ERROR_INVALID, "share 1 is*");
  assert_fails (clwrap_context_set_shares (team, (double[]){ -1, 2 }, 2, &error),
                CLWRAP_ERROR_INVALID, "share 0 is*");
  assert_fails (clwrap_context_set_shares (team, (double[]){ 1 }, 1, &error), CLWRAP_ERROR_INVALID,
                "a team of 2 was given 1 shares");
  assert_fails (clwrap_context_set_shares (plain, NULL, 0, &error), CLWRAP_ERROR_INVALID,
                "*not a team");
  g_assert_cmpuint (make_calls (team, (Machine){ { 9, 1 }, 0, 0 }, 100, NULL), ==, 0);
  g_assert_cmpfloat_with_epsilon (clwrap_context_get_share (team, 0), 0.75, 1e-9);
  g_assert_cmpfloat (clwrap_context_get_share (team, 2), ==, 0);
  assert_ok (clwrap_context_set_shares (team, NULL, 0, &error));
  g_assert_cmpfloat (clwrap_context_get_share (team, 0), ==, 0.5);
}

int
main (int argc, char **argv)
{
  support_init (&argc, &argv);
  g_test_add_func ("/shares/follow-speed-and-settle", test_follow_speed_and_settle);
  g_test_add_func ("/shares/ignore-a-first-compilation", test_ignore_a_first_compilation);
  g_test_add_func ("/shares/leave-out-what-does-not-help", test_leave_out_what_does_not_help);
  g_test_add_func ("/shares/given-ones-stay", test_given_shares_stay);
  return support_run ();
}
