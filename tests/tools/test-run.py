#!/usr/bin/python3
"""clwrap run and clwrap tune, against files that NumPy writes and reads.  It speaks TAP."""
import filecmp
import fnmatch
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback

import numpy as np

COMMAND = os.path.join(os.environ["G_TEST_BUILDDIR"], "..", "tools", "clwrap")
KERNELS = os.path.join(os.environ["G_TEST_SRCDIR"], "tools", "run.cl")
TUNED = os.path.join(os.environ["G_TEST_SRCDIR"], "tools", "tune.cl")
SLOTS = "abcdefgh"
RANDOM = np.random.default_rng(1)
TESTS = []


def test(function):
    TESTS.append(function)


def clwrap(line, status=0, out="*", err="*", environment=None):
    """Runs the command, and matches what it prints against glob patterns without [sets]."""
    words = [KERNELS if word == "FILE" else TUNED if word == "TUNED" else word
             for word in shlex.split(line)]
    result = subprocess.run([COMMAND, *words], capture_output=True, encoding="utf-8", check=False,
                            env={**os.environ, **(environment or {})})
    assert (result.returncode == status
            and fnmatch.fnmatchcase(result.stdout, out.replace("[", "[[]"))
            and fnmatch.fnmatchcase(result.stderr, err.replace("[", "[[]"))), result
    return result.stdout


def write(path, array, version=None):
    with open(path, "wb") as file:
        np.lib.format.write_array(file, np.asanyarray(array), version)


def noise(dtype, shape):
    array = np.zeros(shape, dtype)
    if array.dtype.names is not None:
        for name in array.dtype.names:
            array[name] = noise(array[name].dtype, array[name].shape)
    else:
        array[...] = RANDOM.integers(0, 2 if array.dtype.kind == "b" else 120, shape)
        if array.dtype.kind in "fc":
            array *= 0.3 - 0.7j if array.dtype.kind == "c" else -0.3
    return array


def through_the_library(arrays, version=None):
    """Loads each array as it is, saves it, and returns what NumPy makes of that."""
    results = []
    for first in range(0, len(arrays), len(SLOTS)):
        batch = dict(zip(SLOTS, arrays[first:]))
        for slot, array in batch.items():
            write(slot + ".npy", array, version)
        clwrap("run FILE keep --range 1 " + " ".join(
            f"{slot}={slot}.npy --save {slot}={slot}.out" if slot in batch else f"{slot}=zeros:1"
            for slot in SLOTS), out="", err="")
        results += [np.load(slot + ".out") for slot in batch]
    return results


def assert_same(saved, original):
    assert saved.shape == (original.shape or (1,)), (saved.shape, original.shape)
    assert saved.dtype == original.dtype.newbyteorder("="), (saved.dtype, original.dtype)
    assert np.array_equal(saved, original.reshape(saved.shape)), (saved, original)


@test
def every_type_order_and_shape():
    codes = "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16 ?".split()
    arrays = [noise(order + code, (2, 3)) for code in codes for order in "<>"]
    arrays += [noise("f4", shape) for shape in [(), (0,), (5,), (3, 0), (2, 3, 4), (1, 1, 1)]]
    arrays += [np.asfortranarray(noise(code, shape))
               for code, shape in [("<i2", (3, 5)), (">c8", (2, 3, 4)), ("<f8", (500, 301))]]
    for saved, original in zip(through_the_library(arrays), arrays):
        assert_same(saved, original)


@test
def records_and_format_versions():
    inner = np.dtype([("x", ">f4"), ("flag", "?")], align=True)
    arrays = [noise(dtype, (4,)) for dtype in [
        [("a", "u1"), ("b", "<f8"), ("c", ">i2", (2, 3))],
        np.dtype([("a", "u1"), ("b", "<f8"), ("z", ">c8"), ("h", "f2")], align=True),
        [("one", inner), ("many", inner, (3,))],
        {"names": ["late"], "formats": ["<i4"], "offsets": [8], "itemsize": 16}]]
    arrays.append(np.asfortranarray(noise(inner, (3, 2))))
    for version in (1, 0), (2, 0), (3, 0):
        for saved, original in zip(through_the_library(arrays, version), arrays):
            assert_same(saved, original)


@test
def names_become_identifiers():
    latin = noise([("température", "f4"), ("a b", "i4"), ("a_b", "i4"), (("Title", "2"), "u1")], 2)
    greek = noise([("ρ", "f4"), ("θ", "f4")], 2)
    saved = through_the_library([latin]) + through_the_library([greek], (3, 0))
    assert saved[0].dtype.names == ("temperature", "a_b", "a_b_2", "_2"), saved[0].dtype
    assert saved[0].tobytes() == latin.tobytes() and saved[1].tobytes() == greek.tobytes()


@test
def bad_files_are_refused_by_name_and_cause():
    write("good.npy", np.arange(100, dtype="f4"))
    with open("good.npy", "rb") as file:
        good = file.read()
    contents = {"cut": good[:-1], "stump": good[:40], "empty": b"", "text": b"1,2,3\n",
                "later": good[:6] + b"\4" + good[7:], "garbled": good.replace(b"False", b"Fa()e"),
                "huge": good.replace(b"(100,), }" + b" " * 7, b"(1000000000,), }")}
    for name, data in contents.items():
        with open(name + ".npy", "wb") as file:
            file.write(data)
    np.save("objects.npy", np.array([{}, 1], dtype=object))
    np.save("words.npy", np.array(["one"]))
    np.save("four.npy", np.zeros((1, 2, 3, 4), "f4"))
    np.save("complex.npy", np.zeros(4, "c8"))
    np.savez("archive", x=np.zeros(1))
    os.mkfifo("fifo.npy")
    for path, cause in [("cut.npy", "it is cut short: it declares 400 bytes of data, and has 399"),
                        ("huge.npy", "*declares 4000000000 bytes of data, and has 400"),
                        ("stump.npy", "it is cut short in its header"), ("empty.npy", "it is empty"),
                        ("text.npy", "it is no .npy file"), ("later.npy", "*format version 4.0*"),
                        ("garbled.npy", "its header is malformed"),
                        ("objects.npy", "it holds Python objects*"), ("words.npy", "it holds text*"),
                        ("four.npy", "it has 4 dimensions*"), ("archive.npz", "*ZIP archive*"),
                        ("complex.npy", "*float complex, and not of float"),
                        ("fifo.npy", "it is not a regular file"), ("absent.npy", "No such file*")]:
        clwrap(f"run FILE saxpy --range 4 a=1 x={path} y=zeros:4", 1, "",
               f"clwrap: 'global const float *x': cannot read {path}: {cause}\n")


@test
def values_convert_if_they_survive():
    np.save("whole.npy", np.arange(4))
    np.save("thirds.npy", np.arange(4) / 3)
    np.save("exact.npy", np.arange(4.0))
    np.save("vast.npy", np.array([1, 1e300]))
    np.save("odd.npy", np.array([0, 2**24 + 1], "i8"))
    saxpy = "run FILE saxpy --range 4 a=1 y=zeros:4 --save y=y.npy x="
    clwrap(saxpy + "whole.npy", err="")
    assert_same(np.load("y.npy"), np.arange(4, dtype="f4"))
    clwrap(saxpy + "thirds.npy", err="clwrap: note: the float64 values of thirds.npy were rounded*")
    assert_same(np.load("y.npy"), (np.arange(4) / 3).astype("f4"))
    clwrap(saxpy + "vast.npy", 1, err="*its double 1e+300, at index 1, does not fit the type float\n")
    clwrap(saxpy + "odd.npy", 1, err="*its long 16777217, at index 1, does not fit the type float\n")
    clwrap("run FILE sum --range 4 --local 4 x=exact.npy scratch=local:4 total=zeros:1",
           out="total: int[1], from 6 to 6, mean 6\n[6]\n", err="")
    clwrap("run FILE sum --range 4 x=thirds.npy scratch=4 total=zeros:1", 1,
           err="*at index 1, does not fit the type int\n")


@test
def vectors_structs_and_complex_numbers():
    points = noise("f4", (5, 3))
    np.save("points.npy", points)
    clwrap("run FILE shift --range 5 points=points.npy by=1,2,-3 --save points=out.npy")
    assert_same(np.load("out.npy"), points + np.array([1, 2, -3], "f4"))

    particle = np.dtype([("x", "f4"), ("speed", "f4"), ("id", "i4")])
    particles = np.array([(1, 2, 7), (3, 4, 8)], particle)
    np.save("particles.npy", particles)
    np.save("push.npy", np.array((0, 1, 0), particle))
    np.save("swapped.npy", np.zeros(2, [("speed", "f4"), ("x", "f4"), ("id", "i4")]))
    move = "run FILE move --range 2 push=push.npy particles="
    clwrap(move + "particles.npy --expect particles=particles.npy", 1,
           "particles: Record[2]\n[{x=4, speed=2, id=7} {x=8, speed=4, id=8}]\n"
           "particles: 2 of 2 elements differ\n  particles[0].x is 4, not 1\n*")
    clwrap(move + "swapped.npy", 1, err="*is at byte*on the host*")

    waves = noise("c16", (4,))
    np.save("waves.npy", waves)
    clwrap("run FILE square --precision complex-float --range 4 z=waves.npy out=zeros:4 "
           "--save out=out.npy")
    assert np.load("out.npy").dtype == "c8" and np.allclose(np.load("out.npy"), waves**2)

    np.save("reals.npy", waves.real)
    scale = "run FILE scale --precision complex-float --range 4 --save z=out.npy "
    clwrap(scale + "factor=2,-1 z=waves.npy")
    assert np.allclose(np.load("out.npy"), waves * (2 - 1j))
    clwrap(scale + "factor=2 z=waves.npy", 2, "", "*a real and an imaginary part*, not '2'\n*")
    clwrap(scale + "factor=2,0 z=reals.npy", 2, "", "*reals.npy holds real ones\n*")


@test
def expectations_set_the_exit_status():
    x = noise("f4", (3, 4))
    np.save("x.npy", x)
    np.save("right.npy", x.astype("f8") * 2.5)
    np.save("transposed.npy", x.T)
    wrong = x * 2.5
    wrong[1, 2] += 0.5
    np.save("wrong.npy", wrong)
    saxpy = "run FILE saxpy --range 12 a=2.5 x=x.npy y=zeros:3,4 --save y=y.npy --expect y="
    clwrap(saxpy + "right.npy", out="y: as expected\n")
    clwrap(saxpy + "wrong.npy", 1, "y: 1 of 12 elements differ\n  y[1][2] is *, not *\n")
    clwrap(saxpy + "wrong.npy --atol 0.6", out="y: as expected\n")
    clwrap(saxpy + "transposed.npy", 1, "", "*y is float[3][4], but * holds float[4][3]\n")


@test
def summaries_times_and_checks():
    saxpy = "run FILE saxpy a=1 x=random:2000 y=zeros:2000 --range "
    first = clwrap(saxpy + "2000", out="y: float[2000], from *, mean 0.*\n[* ... *]\n")
    assert first == clwrap(saxpy + "2000") != clwrap(saxpy + "2000 --seed 1")
    clwrap(saxpy + "2000 --repeat 3", out=first + "3 launches: mean * ms*; * GB/s*\n")
    np.save("ends.npy", np.array([-np.inf, np.inf], "f4"))
    clwrap("run FILE saxpy --range 2 a=1 x=ends.npy y=zeros:2",
           out="y: float[2], from -inf to inf\n*")
    if "oclgrind" not in os.environ.get("CLWRAP_DEVICE", ""):
        clwrap(saxpy + "2001 --check", 1, "", "*wrote element 2000, past the end*")


@test
def any_names_any_order_and_any_locale():
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["locale", "decimal_point"], env=german) == b",\n"
    np.save("données a=b.npy", np.array([0.5, 1.5], "f4"))
    for environment in german, {"LC_ALL": "C"}:
        clwrap("run y=ZEROS:2 FILE 'x=données a=b.npy' --range=2 saxpy a=0.5 --rtol 0.5",
               out="y: float[2], from 0.25 to 0.75, mean 0.5\n[0.25 0.75]\n", err="",
               environment=environment)
        clwrap("run FILE saxpy --range 2 a=1 x=zeros:2 'y=données a=b.npy' --save 'y=é è.npy'",
               environment=environment)
        assert list(np.load("é è.npy")) == [0.5, 1.5]
    clwrap("run FILE saxpy --range 2 a=0,5 x=zeros:2 y=zeros:2", 2, "",
           "*'float a': *a point and not a comma*", german)


@test
def mistakes_name_the_parameter_and_show_the_signature():
    signature = "\nThe kernel is saxpy (float a, global const float *x, global float *y)\n*"
    for values, message in [("a=1 x=zeros:1", "the parameter 'y' needs a .npy file*"),
                            ("alpha=1 x=zeros:1 y=zeros:1", "there is no parameter 'alpha'"),
                            ("a=1 a=2", "'a' is given twice"), ("1", "'1' is not NAME=VALUE"),
                            ("a=one x=zeros:1 y=zeros:1", "'float a': it takes a number, not 'one'"),
                            ("a=1 x=5 y=zeros:1", "*x': it takes a .npy file*, not '5'"),
                            ("a=1 x=ones:5 y=zeros:1", "*, not 'ones:5'"),
                            ("a=1 x=zeros:1,000 y=zeros:1", "*a shape is one to three sizes*"),
                            ("a=1e99 x=zeros:1 y=zeros:1", "*1e99 does not fit the type float"),
                            ("a=1 x=zeros:1 y=zeros:1 --save z=z", "there is no parameter 'z'")]:
        clwrap("run FILE saxpy --range 1 " + values, 2, "", "clwrap run: " + message + signature)
    clwrap("run FILE saxpy a=1", 2, "", "*--range needs*")
    clwrap("run FILE sax --range 1", 1, "", "*sax*saxpy*")
    clwrap("run --help", out="Usage:*--expect=NAME=FILE.npy*--precision=MODE*")
    clwrap("run FILE sum --help", out="sum (*)\n\nNAME*\nx *int*random:SHAPE\nscratch*local:COUNT*")


@test
def a_failed_save_leaves_the_old_file():
    np.save("kept.npy", np.arange(3))
    save = "run FILE saxpy --range 1 a=1 x=zeros:1 y=zeros:4000000 --save y="
    clwrap(save + "/dev/null", 1, "", "*cannot write /dev/null: it is not a regular file\n")
    result = subprocess.run(
        ["sh", "-c", 'ulimit -f 20000 && exec "$@"', "sh", COMMAND,
         *(save + "kept.npy").replace("FILE", "run.cl").split()],
        capture_output=True, check=False, preexec_fn=lambda: os.symlink(KERNELS, "run.cl"))
    assert result.returncode == 1 and b"cannot write kept.npy" in result.stderr, result
    assert list(np.load("kept.npy")) == [0, 1, 2]

    shutil.copy(KERNELS, "mine.cl")
    clwrap("run mine.cl saxpy --range 1 a=1 x=zeros:1 y=zeros:1 --save y=./mine.cl", 2, "",
           "*would replace the kernel's source*")
    assert filecmp.cmp(KERNELS, "mine.cl", shallow=False)


@test
def tuning_drops_reports_and_stores():
    np.save("x.npy", np.arange(64, dtype="f4"))
    np.save("y.npy", np.arange(64, dtype="f4") * 2)
    tune = "tune TUNED twice --range 64 x=x.npy y=zeros:64 "
    out = clwrap(tune + "--define FLAW=0,1,2 --local 4 --save y=out.npy", out=(
        "*ms  GAIN  VALUES\n* 1.00  FLAW=0 LOCAL_X=4\n\nDROPPED*BECAUSE\n*\n3 tried, 2 dropped.*\n"
        "Stored FLAW=0 LOCAL_X=4, for a program whose tuner has:\n"
        '  clwrap_tuner_add_list (tuner, "FLAW", CLWRAP_ROLE_DEFINE, (gint64[]){ 0, 1, 2 }, 3, 0);\n'
        '  clwrap_tuner_add_list (tuner, "LOCAL_X", CLWRAP_ROLE_LOCAL_X, (gint64[]){ 4 }, 1, 4);\n'))
    assert "element 0 is 1, not 0" in out and "on purpose" in out, out
    assert_same(np.load("out.npy"), np.load("y.npy"))
    clwrap("tuning list", out="*twice*FLAW=0 LOCAL_X=4*")
    clwrap(tune + "-DFLAW=1,0 --local 4 --expect y=y.npy",
           out="*FLAW=1 LOCAL_X=4 *not 0\n*Stored FLAW=0*y: as expected\n",
           environment={"CLWRAP_DEBUG": ""})
    clwrap(tune + "-DFLAW=0 --local 4x1,2x1 --evaluations 1", out="*1 tried*was not stored*",
           environment={"CLWRAP_CACHE": "read-only"})
    clwrap(tune + "-DFLAW=0", 2, "", "*nothing to tune*")
    clwrap(tune + "-DFLAW=0,1 --local TILE", 2, "", "*--local names 'TILE'*")
    for values in "0.5,1.5", "0x10,0x20", "1u,2u", "A,B", "1,", "1,99999999999999999999":
        clwrap(tune + "--local 2,4 -DFLAW=" + values, 2, "", "*list for FLAW takes decimal integers*")
    clwrap(tune + "--local 4 -DFLAW=0 '-DLEAST=min (0, 1)'", out="*Stored LOCAL_X=4,*")
    clwrap("tune TUNED twice --range 8,8 --local 4,4", 2, "", "*could be one work-group or a list*")


@test
def a_build_is_traced():
    clwrap("build --precision float FILE", environment={"CLWRAP_TRACE": "t.json"})
    with open("t.json", encoding="utf-8") as file:
        assert any(event.get("cat") == "build" for event in json.load(file)["traceEvents"])


def main():
    print(f"1..{len(TESTS)}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["CLWRAP_CACHE_DIR"] = os.path.join(scratch, "cache")
        os.environ.setdefault("POCL_CACHE_DIR", os.path.join(scratch, "pocl"))
        for number, function in enumerate(TESTS, 1):
            name = f"{number} /run/{function.__name__.replace('_', '-')}"
            try:
                function()
                print("ok", name)
            except Exception:
                print("not ok", name)
                print("# " + traceback.format_exc().replace("\n", "\n# "))
            sys.stdout.flush()


main()
