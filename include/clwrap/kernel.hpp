/** @file
 * C++: programs, arguments, and kernels that are called like functions. */
#pragma once

#include <clwrap/array.hpp>

namespace clwrap
{

/** A #ClwrapProgram. */
class Program : public Handle<ClwrapProgram>
{
public:
  /** An empty handle. */
  Program () noexcept = default;

  /** A program that the C API has made. */
  Program (Handle<ClwrapProgram> handle) noexcept : Handle (std::move (handle)) {}

  /** As clwrap_program_new_from_file(). */
  static Program
  from_file (const Context &context, const std::string &path, ClwrapBuildOptions *options = nullptr)
  {
    return adopt (call (clwrap_program_new_from_file, context.get (), path.c_str (), options));
  }

  /** As clwrap_program_new_from_source(). */
  static Program
  from_source (const Context &context, const std::string &name, const std::string &source,
               ClwrapBuildOptions *options = nullptr)
  {
    return adopt (call (clwrap_program_new_from_source, context.get (), name.c_str (),
                        source.c_str (), options));
  }
};

/** A #ClwrapRange, which can also be written `n`, `{ x, y }` or `{ x, y, z }`. */
struct Range : ClwrapRange
{
  /** Any range. */
  Range (const ClwrapRange &range) noexcept : ClwrapRange (range) {}

  /** As clwrap_range_1d(). */
  Range (gsize x) noexcept : ClwrapRange (clwrap_range_1d (x)) {}

  /** As clwrap_range_2d(). */
  Range (gsize x, gsize y) noexcept : ClwrapRange (clwrap_range_2d (x, y)) {}

  /** As clwrap_range_3d(). */
  Range (gsize x, gsize y, gsize z) noexcept : ClwrapRange (clwrap_range_3d (x, y, z)) {}
};

/** @cond */
namespace detail
{
template <typename T>
ClwrapArg
host (const T *data, gsize length, ClwrapAccess access)
{
  static_assert (std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value,
                 "host memory holds numbers or plain structs");
  return CLWRAP_HOST_ (data, data, length, access);
}

/* Whether the value is passed as its bytes.  That holds even for a struct that converts to a
 * number. */
template <typename T>
using IsStruct =
    std::integral_constant<bool, (std::is_class<T>::value || std::is_union<T>::value)
                                     && !std::is_same<T, ClwrapArg>::value
                                     && !std::is_base_of<Handle<ClwrapArray>, T>::value
                                     && !std::is_base_of<Handle<ClwrapImage>, T>::value
                                     && !std::is_base_of<Handle<ClwrapSampler>, T>::value>;

template <typename T>
ClwrapArg
single (const T &value, std::false_type)
{
  return clwrap_arg (value);
}

template <typename T>
ClwrapArg
single (const T &value, std::true_type)
{
  static_assert (std::is_trivially_copyable<T>::value,
                 "an argument is a number, plain struct, array, image, sampler or vector");
  return clwrap_value (value);
}
}
/** @endcond */

/** Makes an argument of whatever #clwrap_arg takes, of a handle for that, or of a struct by value.
 * Like every #ClwrapArg, it borrows what it refers to. */
template <typename T>
ClwrapArg
arg (const T &value)
{
  return detail::single (value, detail::IsStruct<T> ());
}

/** A `const` or temporary vector is host memory that the kernel only reads. */
template <typename T, typename Allocator>
ClwrapArg
arg (const std::vector<T, Allocator> &values)
{
  return detail::host (values.data (), values.size (), CLWRAP_READ);
}

/** Any other vector also gets what the kernel writes, unless the parameter is `const`. */
template <typename T, typename Allocator>
ClwrapArg
arg (std::vector<T, Allocator> &values)
{
  return detail::host (values.data (), values.size (), ClwrapAccess ());
}

/** An array or vector that the kernel only reads, though the parameter lacks `const`. */
template <typename T>
ClwrapArg
in (const T &value)
{
  return clwrap_arg_with_access (clwrap::arg (value), CLWRAP_READ);
}

/** An array or image of which the kernel writes every element, as with #clwrap_overwrite. */
template <typename Object>
ClwrapArg
out (const Handle<Object> &handle)
{
  return clwrap_arg_with_access (clwrap::arg (handle), CLWRAP_OVERWRITE);
}

/** A vector that starts as zeros and gets what the kernel writes, as with #clwrap_host_out. */
template <typename T, typename Allocator>
ClwrapArg
out (std::vector<T, Allocator> &values)
{
  return detail::host (values.data (), values.size (), CLWRAP_OVERWRITE);
}

/** Local memory for @p count elements in each work-group. */
template <typename T>
ClwrapArg
local (gsize count)
{
  return clwrap_local (Array<T>::element_type (), count);
}

/** An argument for the parameter or operand called @p name. */
template <typename T>
ClwrapArg
named (const char *name, T &&value)
{
  return clwrap_arg_with_name (clwrap::arg (std::forward<T> (value)), name);
}

/** A #ClwrapKernel. */
class Kernel : public Handle<ClwrapKernel>
{
public:
  /** An empty handle. */
  Kernel () noexcept = default;

  /** A kernel that the C API has made. */
  Kernel (Handle<ClwrapKernel> handle) noexcept : Handle (std::move (handle)) {}

  /** As clwrap_kernel_new(). */
  Kernel (const Program &program, const std::string &name)
      : Handle (call (clwrap_kernel_new, program.get (), name.c_str ()))
  {
  }

  /** As clwrap_kernel_run(), with arguments for arg(). */
  template <typename... Args>
  void
  operator() (const Range &range, Args &&...args) const
  {
    const ClwrapArg list[] = { clwrap::arg (std::forward<Args> (args))..., ClwrapArg () };

    clwrap::call (clwrap_kernel_runv, get (), range, list, sizeof...(Args));
  }

  /** As clwrap_kernel_bind(), with arguments for arg(). */
  template <typename... Args>
  Kernel
  bind (Args &&...args) const
  {
    const ClwrapArg list[] = { clwrap::arg (std::forward<Args> (args))..., ClwrapArg () };

    return adopt (clwrap::call (clwrap_kernel_bindv, get (), list, sizeof...(Args)));
  }

  /** As clwrap_kernel_with_label(). */
  Kernel
  with_label (const std::string &label) const
  {
    return adopt (clwrap_kernel_with_label (get (), label.c_str ()));
  }
};

}
