/** @file
 * C++: the autotuner, with callbacks that may throw. */
#pragma once

#include <clwrap/kernel.hpp>

#include <exception>
#include <functional>
#include <memory>

namespace clwrap
{

/** A #ClwrapCandidate. */
class Candidate : public Handle<ClwrapCandidate>
{
public:
  /** An empty handle. */
  Candidate () noexcept = default;

  /** A candidate from the C API. */
  Candidate (Handle<ClwrapCandidate> handle) noexcept : Handle (std::move (handle)) {}

  /** As clwrap_candidate_get(). */
  gint64
  value (const std::string &name) const
  {
    return clwrap_candidate_get (get (), name.c_str ());
  }

  /** As clwrap_candidate_get_program(). */
  Program
  program () const
  {
    return share (clwrap_candidate_get_program (get ()));
  }

  /** As clwrap_candidate_apply(). */
  Range
  apply (const Range &range) const
  {
    return clwrap_candidate_apply (get (), range);
  }
};

/** @cond */
namespace detail
{
/* Where the search that runs on this thread keeps a callback's exception, or null. */
inline std::exception_ptr *&
thrown () noexcept
{
  static thread_local std::exception_ptr *place;

  return place;
}

/* Runs a callback for C.  Once one has thrown, the others fail without being run. */
template <typename Body>
gboolean
guard (const Body &body, GError **error) noexcept
{
  std::exception_ptr *place = thrown ();

  try
    {
      if (place == nullptr || !*place)
        return body ();
    }
  catch (...)
    {
      if (place != nullptr)
        *place = std::current_exception ();
    }
  g_set_error_literal (error, CLWRAP_ERROR, CLWRAP_ERROR_CANCELLED,
                       "a callback threw an exception");
  return FALSE;
}

/* As call(), for a search.  It throws a callback's exception once the C function has returned. */
template <typename Function, typename... Args>
Candidate
search (Function function, Args... args)
{
  g_autoptr (GError) error = nullptr;
  std::exception_ptr exception, *outer = thrown ();

  thrown () = &exception;
  Candidate best = adopt (function (args..., &error));
  thrown () = outer;
  if (exception)
    std::rethrow_exception (exception);
  if (error != nullptr)
    throw Error (*error);
  return best;
}
}
/** @endcond */

/** A #ClwrapTuner.  Add parameters and change settings with the C functions, and set callbacks
 * here. An exception from a callback ends the search, which restores its arguments and stores
 * nothing, and is then thrown from tune() or tune_func().  Set no callback while a search runs. */
class Tuner : public Handle<ClwrapTuner>
{
public:
  /** As a #ClwrapConstraintFunc. */
  using Constraint = std::function<bool (const Candidate &candidate)>;

  /** As a #ClwrapReferenceFunc. */
  using Reference = std::function<void (const std::vector<Handle<ClwrapArray>> &outputs)>;

  /** As a #ClwrapProgressFunc.  `best` is empty while every candidate has been dropped. */
  using Progress =
      std::function<bool (const Candidate &latest, const Candidate &best, guint done, guint total)>;

  /** As a #ClwrapRunFunc.  An Error from it only drops the candidate, as a `GError` would. */
  using Run = std::function<void (const Candidate &candidate)>;

  /** As clwrap_tuner_new(). */
  Tuner (const Context &context, const std::string &name, const char *source = nullptr,
         ClwrapBuildOptions *options = nullptr)
      : Handle (clwrap_tuner_new (context.get (), name.c_str (), source, options)),
        callbacks_ (std::make_shared<Callbacks> (*this))
  {
    /* A constraint cannot fail, so it is this callback that ends a search after its exception. */
    clwrap_tuner_set_progress (get (), on_progress, callbacks_.get ());
  }

  /** As clwrap_tuner_set_constraint(). */
  void
  set_constraint (Constraint constraint)
  {
    clwrap_tuner_set_constraint (get (), constraint ? on_constraint : nullptr, callbacks_.get ());
    callbacks_->constraint = std::move (constraint);
  }

  /** As clwrap_tuner_set_reference(). */
  void
  set_reference (Reference reference)
  {
    clwrap_tuner_set_reference (get (), reference ? on_reference : nullptr, callbacks_.get ());
    callbacks_->reference = std::move (reference);
  }

  /** As clwrap_tuner_set_progress(). */
  void
  set_progress (Progress progress)
  {
    clwrap_tuner_set_progress (get (), on_progress, callbacks_.get ());
    callbacks_->progress = std::move (progress);
  }

  /** As clwrap_tuner_tune(), with arguments for arg(). */
  template <typename... Args>
  Candidate
  tune (const std::string &kernel, const Range &range, Args &&...args) const
  {
    const ClwrapArg list[] = { clwrap::arg (std::forward<Args> (args))..., ClwrapArg () };

    return detail::search (clwrap_tuner_tunev, get (), kernel.c_str (), range, list,
                           sizeof...(Args));
  }

  /** As clwrap_tuner_tune_func(), with arguments for arg(). */
  template <typename... Args>
  Candidate
  tune_func (const std::string &label, Run run, Args &&...args) const
  {
    const ClwrapArg list[] = { clwrap::arg (std::forward<Args> (args))..., ClwrapArg () };

    return detail::search (clwrap_tuner_tune_funcv, get (), label.c_str (), on_run, &run, list,
                           sizeof...(Args));
  }

private:
  /* Copies of a Tuner share these.  The C object can outlive them all, and must then forget them.
   */
  struct Callbacks
  {
    explicit Callbacks (Handle<ClwrapTuner> owner) noexcept : tuner (std::move (owner)) {}

    ~Callbacks ()
    {
      if (constraint)
        clwrap_tuner_set_constraint (tuner, nullptr, nullptr);
      if (reference)
        clwrap_tuner_set_reference (tuner, nullptr, nullptr);
      clwrap_tuner_set_progress (tuner, nullptr, nullptr);
    }

    Handle<ClwrapTuner> tuner;
    Constraint constraint;
    Reference reference;
    Progress progress;
  };

  static gboolean
  on_constraint (ClwrapCandidate *candidate, gpointer data) noexcept
  {
    const Constraint &constraint = static_cast<Callbacks *> (data)->constraint;

    return detail::guard ([&] { return constraint (share (candidate)); }, nullptr);
  }

  static gboolean
  on_reference (ClwrapArray *const *outputs, gsize n_outputs, gpointer data,
                GError **error) noexcept
  {
    auto body = [&] {
      std::vector<Handle<ClwrapArray>> handles (n_outputs);

      for (gsize i = 0; i < n_outputs; i++)
        handles[i] = share (outputs[i]);
      static_cast<Callbacks *> (data)->reference (handles);
      return true;
    };

    return detail::guard (body, error);
  }

  static gboolean
  on_progress (ClwrapCandidate *latest, ClwrapCandidate *best, guint done, guint total,
               gpointer data) noexcept
  {
    const Progress &progress = static_cast<Callbacks *> (data)->progress;

    return detail::guard (
        [&] { return !progress || progress (share (latest), share (best), done, total); }, nullptr);
  }

  static gboolean
  on_run (ClwrapCandidate *candidate, gpointer run, GError **error) noexcept
  {
    auto body = [&] () -> bool {
      try
        {
          (*static_cast<Run *> (run)) (share (candidate));
          return true;
        }
      catch (const Error &failure)
        {
          g_set_error_literal (error, failure.domain (), failure.code (), failure.what ());
          return false;
        }
    };

    return detail::guard (body, error);
  }

  std::shared_ptr<Callbacks> callbacks_;
};

}
