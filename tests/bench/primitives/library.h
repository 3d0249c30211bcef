/* clwrap as a contender, through its public API. */
#pragma once

#include <clwrap.h>
#include <optional>

#include "contest.h"

/* Throws the error, if there is one. */
void require (const GError *error);

class Library : public Contender
{
public:
  Library (Workload &workload, ClwrapContext *on, bool is_portable);
  bool takes (Task task) const override;
  void spoil () override;
  void unsort (Task task) override;
  void start (Task task) override;
  void wait () override;
  void read (Output output, Word *words, std::size_t length) override;

  /* The arrays that the task writes. */
  std::vector<ClwrapArg> results (Task task) const;

private:
  using Array = std::shared_ptr<ClwrapArray>;

  static Array own (ClwrapArray *array, GError **error);
  ClwrapArray *input (Input which);
  ClwrapKernel *add_one ();

  Workload &work;
  ClwrapContext *context;
  bool portable;
  ClwrapType type; /* of the integers */
  std::shared_ptr<ClwrapKernel> kernel;
  std::optional<Word> on_host; /* the result of a round trip */
  std::map<Input, Array> inputs;
  Array outputs[2];

  /* Views of the outputs. */
  Array out, floats, number, real, bins, grid, turned, values, count;
};

/* Returns main's status, after printing any exception that run throws. */
int run_program (void (*run) (int argc, char **argv), int argc, char **argv);
