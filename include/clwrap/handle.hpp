/** @file
 * C++: exceptions, owning handles, contexts and regions. */
#pragma once

#include <clwrap.h>

#include <stdexcept>
#include <string>
#include <utility>

/** The C++ interface.  See @ref cxx.
 * @since 1.1 */
namespace clwrap
{

/** A failed call.  `what ()` is the message of its `GError`. */
class Error : public std::runtime_error
{
public:
  /** Copies a `GError`. */
  explicit Error (const GError &error)
      : std::runtime_error (error.message), domain_ (error.domain), code_ (error.code)
  {
  }

  /** An error in #CLWRAP_ERROR. */
  Error (ClwrapError code, const std::string &message)
      : std::runtime_error (message), domain_ (CLWRAP_ERROR), code_ (code)
  {
  }

  /** The domain, which is #CLWRAP_ERROR for all of the library's own errors. */
  GQuark
  domain () const noexcept
  {
    return domain_;
  }

  /** The code within the domain, such as a #ClwrapError. */
  int
  code () const noexcept
  {
    return code_;
  }

private:
  GQuark domain_;
  int code_;
};

/** Calls @p function with the arguments and then a `GError **`, and returns its result.  If it sets
 * the error, that is thrown as an Error. */
template <typename Function, typename... Args>
auto
call (Function &&function, Args &&...args)
    -> decltype (function (std::forward<Args> (args)..., std::declval<GError **> ()))
{
  g_autoptr (GError) error = nullptr;
  auto result = function (std::forward<Args> (args)..., &error);

  if (error != nullptr)
    throw Error (*error);
  return result;
}

/** @cond */
namespace detail
{
#define CLWRAP_COUNTED_(Type, prefix)                       \
  inline void ref (Type *object) { prefix##_ref (object); } \
  inline void unref (Type *object) { prefix##_unref (object); }
/* clang-format off */
CLWRAP_COUNTED_ (ClwrapArray, clwrap_array)
CLWRAP_COUNTED_ (ClwrapBuildOptions, clwrap_build_options)
CLWRAP_COUNTED_ (ClwrapCandidate, clwrap_candidate)
CLWRAP_COUNTED_ (ClwrapContext, clwrap_context)
CLWRAP_COUNTED_ (ClwrapDevice, clwrap_device)
CLWRAP_COUNTED_ (ClwrapFence, clwrap_fence)
CLWRAP_COUNTED_ (ClwrapImage, clwrap_image)
CLWRAP_COUNTED_ (ClwrapKernel, clwrap_kernel)
CLWRAP_COUNTED_ (ClwrapMapping, clwrap_mapping)
CLWRAP_COUNTED_ (ClwrapOp, clwrap_op)
CLWRAP_COUNTED_ (ClwrapProfile, clwrap_profile)
CLWRAP_COUNTED_ (ClwrapProgram, clwrap_program)
CLWRAP_COUNTED_ (ClwrapSampler, clwrap_sampler)
CLWRAP_COUNTED_ (ClwrapTuner, clwrap_tuner)
#undef CLWRAP_COUNTED_
/* clang-format on */
}
/** @endcond */

/** A reference to any counted object of the C API.  Copies share the object.  A handle converts to
 * the plain pointer, so every C function takes it. */
template <typename Object> class Handle
{
public:
  /** An empty handle. */
  Handle () noexcept = default;

  /** Takes over a reference, or is empty for null. */
  explicit Handle (Object *owned) noexcept : object_ (owned) {}

  /** Takes another reference. */
  Handle (const Handle &other) noexcept : object_ (other.object_)
  {
    if (object_ != nullptr)
      detail::ref (object_);
  }

  /** Leaves @p other empty. */
  Handle (Handle &&other) noexcept : object_ (other.release ()) {}

  /** Gives up the reference that this had. */
  Handle &
  operator= (Handle other) noexcept
  {
    std::swap (object_, other.object_);
    return *this;
  }

  ~Handle ()
  {
    if (object_ != nullptr)
      detail::unref (object_);
  }

  /** Lends the object, or returns null. */
  operator Object * () const noexcept { return object_; }

  /** Lends the object.  An empty handle throws #CLWRAP_ERROR_INVALID. */
  Object *
  get () const
  {
    if (object_ == nullptr)
      throw Error (CLWRAP_ERROR_INVALID, "the handle is empty, or has been moved from");
    return object_;
  }

  /** Hands the reference to the caller, and leaves this empty. */
  Object *
  release () noexcept
  {
    Object *object = object_;

    object_ = nullptr;
    return object;
  }

private:
  Object *object_ = nullptr;
};

/** A handle for a result that the caller owns. */
template <typename Object>
Handle<Object>
adopt (Object *owned) noexcept
{
  return Handle<Object> (owned);
}

/** A handle for an object that is lent. */
template <typename Object>
Handle<Object>
share (Object *lent) noexcept
{
  if (lent != nullptr)
    detail::ref (lent);
  return Handle<Object> (lent);
}

/** A #ClwrapContext. */
class Context : public Handle<ClwrapContext>
{
public:
  /** As clwrap_context_new(). */
  explicit Context (const char *selector = nullptr) : Handle (call (clwrap_context_new, selector))
  {
  }

  /** A context that the C API has made. */
  Context (Handle<ClwrapContext> handle) noexcept : Handle (std::move (handle)) {}

  /** As clwrap_context_finish(). */
  void
  finish () const
  {
    call (clwrap_context_finish, get ());
  }
};

/** A region of the profiles, which lasts as long as this does. */
class Region
{
public:
  /** As clwrap_profile_begin_region(). */
  explicit Region (const std::string &name) { clwrap_profile_begin_region (name.c_str ()); }

  ~Region () { clwrap_profile_end_region (); }

  Region (const Region &) = delete;
  Region &operator= (const Region &) = delete;
};

}
