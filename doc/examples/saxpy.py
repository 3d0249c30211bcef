import ctypes as c
from typing import Any

lib = c.CDLL("libclwrap.so.0")
glib = c.CDLL("libglib-2.0.so.0")
Handle, Size, Type = c.c_void_p, c.c_size_t, c.c_uint32
READ, READ_WRITE = 1, 3


class Arg(c.Structure):
    _fields_ = [("words", c.c_uint64 * 8)]


class Range(c.Structure):
    _fields_ = [("words", c.c_uint64 * 12)]


class GError(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", c.c_char_p)]


def call(result: Any, name: str, *args: Any) -> Any:
    function = lib["clwrap_" + name]
    function.restype = result
    return function(*args)


def checked(result: Any, name: str, *args: Any) -> Any:
    error = c.POINTER(GError)()
    value = call(result, name, *args, c.byref(error))
    if error:
        message = error.contents.message.decode(errors="replace")
        glib.g_error_free(error)
        raise RuntimeError(message)
    return result(value)


xs = (c.c_float * 4)(1, 2, 3, 4)
ys = (c.c_float * 4)(10, 20, 30, 40)
n = Size(len(ys))
float32 = Type(call(Type, "type_from_name", b"float"))

context = checked(Handle, "context_new", None)
program = checked(Handle, "program_new_from_file", context, b"saxpy.cl", None)
kernel = checked(Handle, "kernel_new", program, b"saxpy")
args = (Arg * 3)(
    call(Arg, "arg_real", c.c_double(2)),
    call(Arg, "arg_host", float32, xs, n, READ),
    call(Arg, "arg_host", float32, ys, n, READ_WRITE),
)
checked(c.c_int, "kernel_runv", kernel, call(Range, "range_1d", n), args, Size(len(args)))
print(*(f"{y:g}" for y in ys))

call(None, "kernel_unref", kernel)
call(None, "program_unref", program)
call(None, "context_unref", context)
