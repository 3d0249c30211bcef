#include "race.h"

#include <stdexcept>

#include "library.h"

using std::size_t;

/* A contender that has had this long on a task takes no more turns. */
constexpr double patience_ms = 1500;

void
race (Task task, Workload &work, std::vector<Entry> &entries, size_t rounds, double batch_ms)
{
  for (Entry &entry : entries)
    {
      entry.times.clear ();
      entry.spent = 0;
      entry.calls = 0;
      if (!entry.contender->takes (task))
        continue;
      run_once (task, *entry.contender);
      entry.right = work.check (task, *entry.contender);
      entry.calls = batch_size (task, *entry.contender, batch_ms);
      if (!entry.right && dynamic_cast<Library *> (entry.contender.get ()) != nullptr)
        throw std::runtime_error (task_names[size_t (task)] + ": " + entry.name + " is wrong");
    }
  for (size_t round = 0; round < rounds; round++)
    for (Entry &entry : entries)
      if (entry.calls > 0 && entry.spent < patience_ms)
        {
          /* A first batch wakes this contender's threads, and outlasts the spinning of the last's.
           */
          if (entry.spent < 50 * double (round) || round == 0)
            time_batch (task, *entry.contender, entry.calls);
          entry.times.push_back (time_batch (task, *entry.contender, entry.calls));
          entry.spent += entry.times.back () * double (entry.calls);
        }
}
