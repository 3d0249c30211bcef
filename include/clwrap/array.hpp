/** @file
 * C++: typed arrays and mappings. */
#pragma once

#include <clwrap/handle.hpp>

#include <initializer_list>
#include <type_traits>
#include <vector>

namespace clwrap
{

template <typename T> class Array;

/** @cond */
namespace detail
{
/* A std::vector<bool> holds bits, so its elements pass through a vector of bytes. */
template <typename T>
void
read_vector (ClwrapArray *array, std::vector<T> &values)
{
  clwrap::call (clwrap_array_read, array, gsize (), values.size (), values.data ());
}

inline void
read_vector (ClwrapArray *array, std::vector<bool> &values)
{
  std::vector<guint8> bytes (values.size ());

  detail::read_vector (array, bytes);
  values.assign (bytes.begin (), bytes.end ());
}

template <typename T, typename Allocator>
void
write_vector (ClwrapArray *array, gsize offset, const std::vector<T, Allocator> &values)
{
  clwrap::call (clwrap_array_write, array, offset, values.size (), values.data ());
}

template <typename Allocator>
void
write_vector (ClwrapArray *array, gsize offset, const std::vector<bool, Allocator> &values)
{
  detail::write_vector (array, offset, std::vector<guint8> (values.begin (), values.end ()));
}
}
/** @endcond */

/** The elements of an array, in place on the host, until the last copy of this goes.  `T` is
 * `const` in a mapping for reading. */
template <typename T> class Mapping : public Handle<ClwrapMapping>
{
public:
  /** The number of elements. */
  gsize
  size () const noexcept
  {
    return planes_ * rows_ * cols_;
  }

  /** The first element.  It throws #CLWRAP_ERROR_RANGE if the rows or planes lie apart. */
  T *
  begin () const
  {
    get ();
    if (!is_packed ())
      throw Error (CLWRAP_ERROR_RANGE, "the mapping's rows lie apart; index it instead");
    return data_;
  }

  /** The place after the last element, as for begin(). */
  T *
  end () const
  {
    return begin () + size ();
  }

  /** An element, counted row by row.  The index is not checked. */
  template <typename Index> /* or on a 32-bit host an int would fit the handle's pointer as well */
  T &
  operator[] (Index place) const noexcept
  {
    const gsize index = static_cast<gsize> (place);

    return is_packed () ? data_[index] : (*this) (index / cols_, index % cols_);
  }

  /** An element of a matrix, or of a grid as the matrix of all its rows. */
  T &
  operator() (gsize row, gsize col) const noexcept
  {
    return planes_ == 1 ? (*this) (0, row, col) : (*this) (row / rows_, row % rows_, col);
  }

  /** An element of a grid. */
  T &
  operator() (gsize plane, gsize row, gsize col) const noexcept
  {
    return data_[plane * plane_pitch_ + row * pitch_ + col];
  }

private:
  friend class Array<typename std::remove_const<T>::type>;

  Mapping (ClwrapArray *array, ClwrapAccess access)
      : Handle (call (clwrap_array_map, array, access)),
        data_ (static_cast<T *> (clwrap_mapping_get_data (get ()))),
        pitch_ (clwrap_mapping_get_pitch (get ())),
        plane_pitch_ (clwrap_mapping_get_plane_pitch (get ()))
  {
    clwrap_array_get_shape (array, &planes_, &rows_, &cols_);
  }

  bool
  is_packed () const noexcept
  {
    return size () == 0
           || ((rows_ == 1 || pitch_ == cols_) && (planes_ == 1 || plane_pitch_ == rows_ * cols_));
  }

  T *data_;
  gsize pitch_, plane_pitch_, planes_ = 0, rows_ = 0, cols_ = 0;
};

/** A #ClwrapArray whose elements are `T`.  Copies of it share the elements, and a `const` one is
 * like a `const` pointer: its elements can change. */
template <typename T> class Array : public Handle<ClwrapArray>
{
  static_assert (std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value
                     && !std::is_const<T>::value,
                 "an array's elements are numbers or plain structs, without const");

public:
  /** An empty handle. */
  Array () noexcept = default;

  /** As clwrap_array_new(). */
  Array (const Context &context, gsize length)
      : Handle (call (clwrap_array_new, context.get (), element_type (), length))
  {
  }

  /** As clwrap_array_new_2d(). */
  Array (const Context &context, gsize rows, gsize cols)
      : Handle (call (clwrap_array_new_2d, context.get (), element_type (), rows, cols))
  {
  }

  /** As clwrap_array_new_3d(). */
  Array (const Context &context, gsize planes, gsize rows, gsize cols)
      : Handle (call (clwrap_array_new_3d, context.get (), element_type (), planes, rows, cols))
  {
  }

  /** As clwrap_array_new_copy(). */
  template <typename Allocator>
  Array (const Context &context, const std::vector<T, Allocator> &values)
      : Array (context, values.size ())
  {
    write (values);
  }

  /** The same for a list in braces, so that `{ 4 }` is one element and not a length. */
  Array (const Context &context, std::initializer_list<T> values) : Array (context, values.size ())
  {
    write (0, values.size (), values.begin ());
  }

  /** An array that the C API has made.  Elements of another type throw #CLWRAP_ERROR_INVALID. */
  explicit Array (Handle<ClwrapArray> handle) : Handle (std::move (handle))
  {
    ClwrapType type = clwrap_array_get_element_type (get ());

    /* A struct can stand for whatever has no type in C++, such as a vector or a half. */
    if (type != element_type () && type != CLWRAP_TYPE_AT (static_cast<T *> (nullptr))
        && (CLWRAP_TYPE_KIND (element_type ()) != CLWRAP_KIND_STRUCT
            || CLWRAP_TYPE_SIZE (type) != sizeof (T)))
      throw Error (CLWRAP_ERROR_INVALID, std::string ("the array holds ")
                                             + clwrap_type_get_name (type) + ", not "
                                             + clwrap_type_get_name (element_type ()));
  }

  /** The #ClwrapType of `T`. */
  static ClwrapType
  element_type () noexcept
  {
    return CLWRAP_ELEMENT_AT (static_cast<T *> (nullptr));
  }

  /** As clwrap_array_get_length(). */
  gsize
  size () const
  {
    return clwrap_array_get_length (get ());
  }

  /** As clwrap_array_get_rows(). */
  gsize
  rows () const
  {
    return clwrap_array_get_rows (get ());
  }

  /** As clwrap_array_get_cols(). */
  gsize
  cols () const
  {
    return clwrap_array_get_cols (get ());
  }

  /** As clwrap_array_view(). */
  Array
  view (gsize offset, gsize length) const
  {
    return Array (adopt (call (clwrap_array_view, get (), offset, length)));
  }

  /** As clwrap_array_view_2d(). */
  Array
  view (gsize row, gsize col, gsize n_rows, gsize n_cols) const
  {
    return Array (adopt (call (clwrap_array_view_2d, get (), row, col, n_rows, n_cols)));
  }

  /** As clwrap_array_view_3d(). */
  Array
  view (gsize plane, gsize row, gsize col, gsize n_planes, gsize n_rows, gsize n_cols) const
  {
    return Array (
        adopt (call (clwrap_array_view_3d, get (), plane, row, col, n_planes, n_rows, n_cols)));
  }

  /** As clwrap_array_read(). */
  void
  read (gsize offset, gsize length, T *out) const
  {
    clwrap::call (clwrap_array_read, get (), offset, length, out);
  }

  /** Returns all the elements. */
  std::vector<T>
  read () const
  {
    std::vector<T> values (size ());

    detail::read_vector (get (), values);
    return values;
  }

  /** As clwrap_array_write(). */
  void
  write (gsize offset, gsize length, const T *in) const
  {
    clwrap::call (clwrap_array_write, get (), offset, length, in);
  }

  /** Writes all of @p values, from @p offset on. */
  template <typename Allocator = std::allocator<T>>
  void
  write (const std::vector<T, Allocator> &values, gsize offset = 0) const
  {
    detail::write_vector (get (), offset, values);
  }

  /** As clwrap_array_fill(), on the device of the array's context. */
  void
  fill (const T &element) const
  {
    clwrap::call (clwrap_array_fill, get (), clwrap_array_get_context (get ()), &element);
  }

  /** Maps the array with #CLWRAP_READ. */
  Mapping<const T>
  map_read () const
  {
    return Mapping<const T> (get (), CLWRAP_READ);
  }

  /** Maps the array with #CLWRAP_READ_WRITE. */
  Mapping<T>
  map () const
  {
    return Mapping<T> (get (), CLWRAP_READ_WRITE);
  }

  /** Maps the array with #CLWRAP_OVERWRITE. */
  Mapping<T>
  map_overwrite () const
  {
    return Mapping<T> (get (), CLWRAP_OVERWRITE);
  }
};

}
