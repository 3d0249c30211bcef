#include "library.h"

#include <stdexcept>

void
require (const GError *error)
{
  if (error != nullptr)
    throw std::runtime_error (error->message);
}

Library::Array
Library::own (ClwrapArray *array, GError **error)
{
  require (*error);
  return Array (array, clwrap_array_unref);
}

Library::Library (Workload &workload, ClwrapContext *on, bool is_portable)
    : work (workload), context (on), portable (is_portable),
      type (CLWRAP_TYPE (CLWRAP_KIND_UNSIGNED, 1, work.width))
{
  g_autoptr (GError) error = nullptr;
  Array whole;

  for (Array &output : outputs)
    output = own (clwrap_array_new (context, CLWRAP_UINT, work.room, &error), &error);
  whole = own (clwrap_array_reinterpret (outputs[0].get (), type, &error), &error);
  out = own (clwrap_array_view (whole.get (), 0, work.n, &error), &error);
  number = own (clwrap_array_view (out.get (), 0, 1, &error), &error);
  count = own (clwrap_array_view (outputs[1].get (), 0, 1, &error), &error);
  if (type != CLWRAP_UINT)
    return;
  floats = own (clwrap_array_reinterpret (out.get (), CLWRAP_FLOAT, &error), &error);
  real = own (clwrap_array_view (floats.get (), 0, 1, &error), &error);
  bins = own (clwrap_array_view (outputs[0].get (), 0, n_bins, &error), &error);
  grid = own (clwrap_array_reshape (floats.get (), work.rows, work.cols, &error), &error);
  turned = own (clwrap_array_reshape (out.get (), work.cols, work.rows, &error), &error);
  values = own (clwrap_array_view (outputs[1].get (), 0, work.n, &error), &error);
}

/* Every input is a matrix, which the tasks that want a sequence take row by row. */
ClwrapArray *
Library::input (Input which)
{
  g_autoptr (GError) error = nullptr;
  Array &array = inputs[which];

  if (array == nullptr)
    {
      array = own (clwrap_array_new_2d (context, which >= Input::x ? CLWRAP_FLOAT : type, work.rows,
                                        work.cols, &error),
                   &error);
      if (clwrap_array_write (array.get (), 0, work.n, work.input (which), &error))
        clwrap_array_fetch (array.get (), context, CLWRAP_FETCH_MOVE, &error);
      require (error);
    }
  return array.get ();
}

ClwrapKernel *
Library::add_one ()
{
  static const char source[] = "kernel void add_one (global const uint *in, global uint *out)\n"
                               "{ out[get_global_id (0)] = in[get_global_id (0)] + 1; }";

  if (kernel == nullptr)
    {
      g_autoptr (GError) error = nullptr;
      g_autoptr (ClwrapProgram) program =
          clwrap_program_new_from_source (context, "add-one.cl", source, nullptr, &error);

      require (error);
      ClwrapKernel *made = clwrap_kernel_new (program, "add_one", &error);
      require (error);
      kernel.reset (made, clwrap_kernel_unref);
    }
  return kernel.get ();
}

bool
Library::takes (Task task) const
{
  return (task != Task::copy || !portable) && (type == CLWRAP_UINT || has_any_width (task));
}

void
Library::spoil ()
{
  g_autoptr (GError) error = nullptr;
  const Word ones = G_MAXUINT32;

  on_host.reset ();
  for (Array &output : outputs)
    {
      clwrap_array_fill (output.get (), context, &ones, &error);
      require (error);
    }
}

void
Library::unsort (Task task)
{
  g_autoptr (GError) error = nullptr;

  if (clwrap_array_copy_from (out.get (), context, input (keys_of (task)), &error)
      && task == Task::sort_pairs)
    clwrap_array_copy_from (values.get (), context, input (Input::counting), &error);
  require (error);
}

void
Library::start (Task task)
{
  g_autoptr (GError) error = nullptr;

  clwrap_context_set_portable (context, portable);
  switch (task)
    {
    case Task::copy:
      clwrap_array_copy_from (out.get (), context, input (Input::uniform), &error);
      break;
    case Task::map:
      clwrap_map (context, floats.get (), "a * b + c", &error, 2.0, input (Input::x),
                  input (Input::y));
      break;
    case Task::iota:
      clwrap_iota (context, out.get (), 0, 1, &error);
      break;
    case Task::sum:
      clwrap_reduce (context, input (Input::x), real.get (), CLWRAP_OP_SUM, &error);
      break;
    case Task::sum_int:
      clwrap_reduce (context, input (Input::uniform), number.get (), CLWRAP_OP_SUM, &error);
      break;
    case Task::dot:
      clwrap_dot (context, input (Input::x), input (Input::y), real.get (), &error);
      break;
    case Task::arg_min:
      clwrap_reduce (context, input (Input::uniform), number.get (), CLWRAP_OP_ARG_MIN, &error);
      break;
    case Task::scan:
      clwrap_scan (context, input (Input::uniform), out.get (), CLWRAP_OP_SUM,
                   CLWRAP_SCAN_INCLUSIVE, &error);
      break;
    case Task::select:
      clwrap_select (context, input (Input::uniform), out.get (), count.get (), "x % 2", &error);
      break;
    case Task::histogram:
      clwrap_histogram (context, input (Input::x), bins.get (), 0, 1, &error);
      break;
    case Task::histogram_int:
      clwrap_histogram (context, input (Input::bytes), bins.get (), 0, n_bins, &error);
      break;
    case Task::gather:
      clwrap_gather (context, input (Input::uniform), input (Input::shuffled), out.get (), &error);
      break;
    case Task::scatter:
      clwrap_scatter (context, input (Input::uniform), input (Input::shuffled), out.get (), &error);
      break;
    case Task::transpose:
      clwrap_transpose (context, input (Input::uniform), turned.get (), &error);
      break;
    case Task::stencil:
      clwrap_stencil (context, input (Input::x), grid.get (), CLWRAP_EDGE_CLAMP, 0,
                      "x + at (-1) + at (1) + at2 (-1, 0) + at2 (1, 0)", &error);
      break;
    case Task::random:
    case Task::random_normal:
      clwrap_random (context, floats.get (),
                     task == Task::random ? CLWRAP_RANDOM_UNIFORM : CLWRAP_RANDOM_NORMAL, 1, 0,
                     &error);
      break;
    case Task::round_trip:
      if (clwrap_kernel_run (add_one (), clwrap_range_1d (work.n), &error, input (Input::uniform),
                             out.get ()))
        clwrap_reduce_read (context, out.get (), CLWRAP_UINT, &on_host.emplace (), CLWRAP_OP_SUM,
                            &error);
      break;
    default:
      clwrap_sort (context, out.get (), task == Task::sort_pairs ? values.get () : nullptr,
                   CLWRAP_ASCENDING, &error);
    }
  require (error);
}

void
Library::wait ()
{
  g_autoptr (GError) error = nullptr;

  clwrap_context_finish (context, &error);
  require (error);
}

void
Library::read (Output output, Word *words, std::size_t length)
{
  g_autoptr (GError) error = nullptr;

  if (output == Output::extra && on_host.has_value ())
    *words = *on_host;
  else
    clwrap_array_read (outputs[int (output)].get (), 0, length, words, &error);
  require (error);
}

std::vector<ClwrapArg>
Library::results (Task task) const
{
  if (task == Task::sum || task == Task::dot)
    return { clwrap_arg (real.get ()) };
  if (task == Task::sum_int || task == Task::arg_min || is_histogram (task))
    return { clwrap_arg ((is_histogram (task) ? bins : number).get ()) };
  if (task == Task::select || task == Task::sort_pairs)
    return { clwrap_arg (out.get ()), clwrap_arg ((task == Task::select ? count : values).get ()) };
  return { clwrap_arg (out.get ()) };
}

int
run_program (void (*run) (int argc, char **argv), int argc, char **argv)
{
  try
    {
      run (argc, argv);
      return 0;
    }
  catch (const std::exception &failure)
    {
      g_printerr ("%s: %s\n", argv[0], failure.what ());
      return 1;
    }
}
