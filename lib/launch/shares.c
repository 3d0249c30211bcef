/* A team's shares: given, or following the members' speed.
 *
 * A new cut moves data, so shares change only when two successive rounds of timed calls both show a
 * clear gain.  A compiler that runs in a first launch, or a busy moment, spoils only one of them.
 */
#include "launch/shares.h"

#include <clwrap/team.h>
#include <math.h>

#include "base/error.h"

#define CALLS_IN_ROUND 4

/* The calls that are not timed after a round that has changed nothing.  It doubles. */
#define FIRST_PAUSE 16
#define LONGEST_PAUSE 512

/* New shares must be this much faster than the old, and the team than its fastest member. */
#define WORTH_CHANGING 1.05
#define WORTH_SHARING 1.1

#define LEAST_SHARE 0.02

/* A member that has been left alone gets help again when its calls take this much longer. */
#define WORTH_RETRYING 8

/* What a round calls for. */
typedef struct
{
  double gain; /* the time now over the time with these shares */
  double shares[CLWRAP_MAX_MEMBERS];
  double by_speed[CLWRAP_MAX_MEMBERS]; /* the same, unless one member is to work alone */
  double alone;                        /* the round's seconds for that member, or else 0 */
} Proposal;

typedef struct
{
  ClwrapLock lock;
  guint n_members;
  gboolean is_given;
  Proposal adopted;

  guint pause, next_pause;
  guint n_calls; /* of this round */
  ClwrapTimes round;
  Proposal earlier; /* of the round before; its gain is 0 if the shares have changed since */
} Shares;

static void
start_measuring (Shares *shares)
{
  shares->is_given = FALSE;
  shares->adopted = shares->earlier = (Proposal){ 0 };
  for (guint i = 0; i < shares->n_members; i++)
    shares->adopted.shares[i] = 1.0 / shares->n_members;
  shares->pause = shares->n_calls = 0;
  shares->next_pause = FIRST_PAUSE;
  shares->round = (ClwrapTimes){ 0 };
}

static gpointer
shares_new (gpointer team)
{
  Shares *shares = g_new0 (Shares, 1);

  clwrap_lock_init (&shares->lock, CLWRAP_LOCK_INNERMOST);
  shares->n_members = ((ClwrapContext *) team)->n_members;
  start_measuring (shares);
  return shares;
}

static void
shares_free (gpointer shares)
{
  clwrap_lock_clear (&((Shares *) shares)->lock);
  g_free (shares);
}

static Shares *
shares_of (ClwrapContext *team)
{
  static ClwrapAttachmentKey key = { shares_new, shares_free, 0 };

  return clwrap_context_attached (team, &key);
}

/* Returns what they added up to. */
static double
normalize (double *fractions, guint count)
{
  double total = 0;

  for (guint i = 0; i < count; i++)
    total += fractions[i];
  for (guint i = 0; i < count; i++)
    fractions[i] /= total;
  return total;
}

gboolean
clwrap_context_set_shares (ClwrapContext *team, const double *given, gsize n_shares, GError **error)
{
  double largest = 0;
  Shares *shares;

  g_return_val_if_fail (team != NULL, FALSE);

  if (team->n_members == 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "the context is not a team");
  if (given != NULL && n_shares != team->n_members)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "a team of %u was given %zu shares",
                        team->n_members, n_shares);
  for (gsize i = 0; given != NULL && i < n_shares; i++)
    {
      if (!isfinite (given[i]) || given[i] < 0)
        return clwrap_fail (error, CLWRAP_ERROR_INVALID, "share %zu is negative or not finite", i);
      largest = MAX (largest, given[i]);
    }
  if (given != NULL && largest == 0)
    return clwrap_fail (error, CLWRAP_ERROR_INVALID, "every share is 0");

  shares = shares_of (team);
  CLWRAP_LOCK_SCOPE (&shares->lock);
  start_measuring (shares);
  shares->is_given = given != NULL;
  for (guint i = 0; given != NULL && i < shares->n_members; i++)
    shares->adopted.shares[i] = given[i] / largest;
  normalize (shares->adopted.shares, shares->n_members);
  return TRUE;
}

void
clwrap_shares_get (ClwrapContext *team, double *fractions)
{
  Shares *shares = shares_of (team);

  CLWRAP_LOCK_SCOPE (&shares->lock);
  memcpy (fractions, shares->adopted.shares, shares->n_members * sizeof *fractions);
}

double
clwrap_context_get_share (ClwrapContext *team, gsize member)
{
  double fractions[CLWRAP_MAX_MEMBERS];

  g_return_val_if_fail (team != NULL, 0);

  if (member >= team->n_members)
    return 0;
  clwrap_shares_get (team, fractions);
  return fractions[member];
}

gboolean
clwrap_shares_want_times (ClwrapContext *team)
{
  Shares *shares = shares_of (team);

  CLWRAP_LOCK_SCOPE (&shares->lock);
  if (shares->is_given || shares->n_members == 1)
    return FALSE;
  if (shares->pause == 0)
    return TRUE;
  shares->pause--;
  return FALSE;
}

/* While one member works alone, nothing new is known of the others. */
static Proposal
propose_help (const Shares *shares)
{
  Proposal proposal = { 0 };
  double seconds = 0;

  for (guint i = 0; i < shares->n_members; i++)
    {
      seconds += shares->round.alone[i];
      proposal.shares[i] = shares->adopted.by_speed[i];
    }
  proposal.gain = seconds > WORTH_RETRYING * shares->adopted.alone ? G_MAXDOUBLE : 1;
  return proposal;
}

static Proposal
propose_shares (const Shares *shares)
{
  const ClwrapTimes *round = &shares->round;
  Proposal proposal = { 0 };
  double now = 0, together;
  guint fastest = 0;

  for (guint i = 0; i < shares->n_members; i++)
    {
      proposal.by_speed[i] = round->alone[i] > 0 ? 1 / round->alone[i] : 0;
      now = MAX (now, round->alone[i] * shares->adopted.shares[i]);
      fastest = proposal.by_speed[i] > proposal.by_speed[fastest] ? i : fastest;
    }
  together = 1 / normalize (proposal.by_speed, shares->n_members);
  for (guint i = 0; i < shares->n_members; i++)
    if (proposal.by_speed[i] > 0)
      proposal.by_speed[i] = MAX (proposal.by_speed[i], LEAST_SHARE);
  normalize (proposal.by_speed, shares->n_members);

  if (round->alone[fastest] > WORTH_SHARING * (together + round->exchange))
    {
      memcpy (proposal.shares, proposal.by_speed, sizeof proposal.shares);
      proposal.gain = now / together;
      return proposal;
    }
  proposal.shares[fastest] = 1;
  proposal.alone = round->alone[fastest];
  proposal.gain = G_MAXDOUBLE;
  return proposal;
}

/* Whether both call for a change that takes work from the same members. */
static gboolean
agree (const Shares *shares, const Proposal *a, const Proposal *b)
{
  const double *now = shares->adopted.shares;
  double product = 0;

  for (guint i = 0; i < shares->n_members; i++)
    product += (a->shares[i] - now[i]) * (b->shares[i] - now[i]);
  return MIN (a->gain, b->gain) > WORTH_CHANGING && product > 0;
}

static void
end_round (Shares *shares)
{
  Proposal proposal = shares->adopted.alone > 0 ? propose_help (shares) : propose_shares (shares);
  Proposal earlier = shares->earlier;

  shares->round = (ClwrapTimes){ 0 };
  shares->n_calls = 0;
  shares->earlier = proposal;
  if (agree (shares, &earlier, &proposal))
    {
      shares->adopted = earlier.gain < proposal.gain ? earlier : proposal;
      shares->earlier.gain = 0;
      shares->next_pause = FIRST_PAUSE;
    }
  else if (earlier.gain > 0)
    {
      shares->pause = shares->next_pause;
      shares->next_pause = MIN (2 * shares->next_pause, LONGEST_PAUSE);
    }
}

void
clwrap_shares_add_times (ClwrapContext *team, const ClwrapTimes *times)
{
  Shares *shares = shares_of (team);

  CLWRAP_LOCK_SCOPE (&shares->lock);
  /* Another thread may have changed the shares since this call was cut. */
  for (guint i = 0; i < shares->n_members; i++)
    if (shares->is_given || (times->alone[i] > 0) != (shares->adopted.shares[i] > 0))
      return;
  for (guint i = 0; i < shares->n_members; i++)
    shares->round.alone[i] += times->alone[i];
  shares->round.exchange += times->exchange;
  if (++shares->n_calls == CALLS_IN_ROUND)
    end_round (shares);
}
