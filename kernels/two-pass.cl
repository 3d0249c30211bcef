/* How a scan or a selection is cut up where work-groups must not wait for each other.
 *
 * Part 0 is the first `lead` elements, and every other part is a chunk.  In the first launch,
 * work-group 0 finishes its part, which needs no carry, while the others only total theirs.  In the
 * second, each work-group finishes the part after the one it had.
 *
 * A short array takes only the first launch, with `recounts` set: each work-group totals all the
 * parts before its own, and then finishes that. */

typedef struct
{
  uint index;
  ulong begin;
  ulong end;
} Part;

FUNCTION Part
my_part (ulong n, ulong lead, ulong chunk, uint second)
{
  Part part;

  part.index = get_group_id (0) + second;
  part.begin = part.index == 0 ? 0 : min (n, lead + (part.index - 1) * chunk);
  part.end = min (n, lead + part.index * chunk);
  return part;
}
