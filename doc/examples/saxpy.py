import ctypes as c
from array import array
from typing import Any, Callable

lib = c.CDLL("libclwrap.so.0")
glib = c.CDLL("libglib-2.0.so.0")
Pointer, Text, Size, Type = c.c_void_p, c.c_char_p, c.c_size_t, c.c_uint32
READ, READ_WRITE = 1, 3


class Arg(c.Structure):
    _fields_ = [("words", c.c_uint64 * 8)]


class Range(c.Structure):
    _fields_ = [("words", c.c_uint64 * 12)]


class GError(c.Structure):
    _fields_ = [("domain", c.c_uint32), ("code", c.c_int), ("message", Text)]


def declare(result: Any, name: str, *params: Any) -> Callable[..., Any]:
    return c.CFUNCTYPE(result, *params)(("clwrap_" + name, lib))


def declare_checked(result: Any, name: str, *params: Any) -> Callable[..., Any]:
    function = declare(result, name, *params, c.POINTER(c.POINTER(GError)))

    def checked(*args: Any) -> Any:
        error = c.POINTER(GError)()
        value = function(*args, c.byref(error))
        if error:
            message = error.contents.message.decode(errors="replace")
            glib.g_error_free(error)
            raise RuntimeError(message)
        return value

    return checked


type_from_name = declare(Type, "type_from_name", Text)
arg_real = declare(Arg, "arg_real", c.c_double)
arg_host = declare(Arg, "arg_host", Type, Pointer, Size, c.c_int)
range_1d = declare(Range, "range_1d", Size)
context_new = declare_checked(Pointer, "context_new", Text)
program_new = declare_checked(Pointer, "program_new_from_file", Pointer, Text, Pointer)
kernel_new = declare_checked(Pointer, "kernel_new", Pointer, Text)
kernel_run = declare_checked(c.c_int, "kernel_runv", Pointer, Range, c.POINTER(Arg), Size)

xs = array("f", [1, 2, 3, 4])
ys = array("f", [10, 20, 30, 40])
float32 = type_from_name(b"float")

context = context_new(None)
program = program_new(context, b"saxpy.cl", None)
kernel = kernel_new(program, b"saxpy")
args = (Arg * 3)(
    arg_real(2),
    arg_host(float32, xs.buffer_info()[0], len(xs), READ),  # in NumPy: xs.ctypes.data
    arg_host(float32, ys.buffer_info()[0], len(ys), READ_WRITE),
)
kernel_run(kernel, range_1d(len(ys)), args, len(args))
print(*(f"{y:g}" for y in ys))

declare(None, "kernel_unref", Pointer)(kernel)
declare(None, "program_unref", Pointer)(program)
declare(None, "context_unref", Pointer)(context)
