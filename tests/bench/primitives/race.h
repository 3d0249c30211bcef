/* Timing several contenders on one task, in turns. */
#pragma once

#include "contest.h"

struct Entry
{
  std::string name;
  std::unique_ptr<Contender> contender;

  /* Of the task at hand. */
  bool right = true;
  std::size_t calls = 0;
  double spent = 0;
  std::vector<double> times = {};
};

/* Checks the result of each contender that takes the task, and sets its times, in milliseconds for
 * a call.  A wrong result of the library's is an exception. */
void race (Task task, Workload &work, std::vector<Entry> &entries, std::size_t rounds,
           double batch_ms);
