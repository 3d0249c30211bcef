/* From the start of a process to its first result: clwrap, raw OpenCL, and Boost.Compute with its
 * disk cache.  Every measurement is a new process of this program, and the contenders take turns.
 *
 *   bench-startup [cold|warm|all|edit|entries [LARGE.cl]]
 *
 * LARGE.cl is the file for the edit-and-run loop; the default is one of 60 small kernels. */
#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

/* Boost.Compute's cache needs only two calls of Boost.Filesystem, which is another library. */
#define BOOST_FILESYSTEM_FILESYSTEM_HPP
#define BOOST_FILESYSTEM_PATH_HPP
#define BOOST_FILESYSTEM3_OPERATIONS_HPP
namespace boost
{
namespace filesystem = std::filesystem;
}
#define BOOST_COMPUTE_USE_OFFLINE_CACHE
#include <boost/compute/core.hpp>

#include <clwrap/interop.h>

extern "C"
{
#include "program-cache/store.h"
}

namespace
{

namespace compute = boost::compute;
namespace fs = std::filesystem;
using std::string;

constexpr size_t n_items = 1024, group_size = 64;

void
require (bool ok, const string &what)
{
  if (!ok)
    throw std::runtime_error (what);
}

void
check (const GError *error)
{
  require (error == nullptr, error != nullptr ? error->message : "");
}

double
now_ms ()
{
  return double (g_get_monotonic_time ()) / 1000;
}

string
read_file (const string &path)
{
  g_autoptr (GError) error = nullptr;
  g_autofree char *text = nullptr;

  g_file_get_contents (path.c_str (), &text, nullptr, &error);
  check (error);
  return text;
}

void
write_file (const string &path, const string &text)
{
  require (g_file_set_contents (path.c_str (), text.c_str (), -1, nullptr), "cannot write " + path);
}

/* What one process does. */
struct Job
{
  string contender, file, flags;
  int n_kernels = 1;
  bool to_the_end = true; /* else it stops at its result */
};

/* The child prints when it had its result, and how long its program took to make. */
template <typename Launch>
void
run_kernels (const Job &job, double build_ms, Launch launch)
{
  for (int n = 0; n < job.n_kernels; n++)
    {
      std::vector<float> x (n_items, 2);

      launch ("k" + std::to_string (n), x);
      require (std::count (x.begin (), x.end (), float (17 * n + 16)) == n_items, "wrong result");
    }
  printf ("%f %f\n", now_ms (), build_ms);
  fflush (stdout);
  if (!job.to_the_end)
    _Exit (0);
}

void
run_clwrap (const Job &job)
{
  g_autoptr (GError) error = nullptr;
  g_autoptr (ClwrapBuildOptions) options = clwrap_build_options_new ();
  g_autoptr (ClwrapContext) context = clwrap_context_new (nullptr, &error);
  g_autoptr (ClwrapProgram) program = nullptr;
  double start = now_ms ();

  check (error);
  clwrap_build_options_add_flags (options, job.flags.c_str ());
  program = clwrap_program_new_from_file (context, job.file.c_str (), options, &error);
  check (error);
  run_kernels (job, now_ms () - start, [&] (const string &name, std::vector<float> &x) {
    g_autoptr (ClwrapKernel) kernel = clwrap_kernel_new (program, name.c_str (), &error);

    check (error);
    clwrap_kernel_run (kernel,
                       clwrap_range_with_local (clwrap_range_1d (n_items), group_size, 1, 1),
                       &error, clwrap_host_inout (x.data (), n_items));
    check (error);
  });
}

/* Boost.Compute's objects are bare handles, so without its cache this is raw OpenCL. */
void
run_peer (const Job &job, size_t platform, size_t index)
{
  compute::device device = compute::system::platforms ().at (platform).devices ().at (index);
  compute::context context (device);
  compute::command_queue queue (context, device);
  double start = now_ms ();
  string source = read_file (job.file);
  compute::program program = job.contender == "boost"
                                 ? compute::program::build_with_source (source, context, job.flags)
                                 : compute::program::create_with_source (source, context);

  if (job.contender == "raw")
    program.build (job.flags);
  run_kernels (job, now_ms () - start, [&] (const string &name, std::vector<float> &x) {
    compute::kernel kernel (program, name);
    compute::buffer buffer (context, n_items * sizeof (float), CL_MEM_COPY_HOST_PTR, x.data ());

    kernel.set_arg (0, buffer);
    queue.enqueue_1d_range_kernel (kernel, 0, n_items, group_size);
    queue.enqueue_read_buffer (buffer, 0, buffer.size (), x.data ());
  });
}

struct Times
{
  std::vector<double> result, whole, build;
};

double
median (std::vector<double> values)
{
  std::sort (values.begin (), values.end ());
  return values.at (values.size () / 2);
}

double
best (const std::vector<double> &values)
{
  return *std::min_element (values.begin (), values.end ());
}

void
report (const char *what, const std::vector<double> &ours, const char *peer,
        const std::vector<double> &theirs)
{
  printf ("%-40s %8.2f (%8.2f)  %-22s %8.2f (%8.2f)  ratio %.3f (%.3f)\n", what, median (ours),
          best (ours), peer, median (theirs), best (theirs), median (ours) / median (theirs),
          best (ours) / best (theirs));
  fflush (stdout);
}

class Bench
{
public:
  Bench ()
  {
    g_autoptr (GError) error = nullptr;
    g_autoptr (ClwrapDevice) device = clwrap_device_select (nullptr, &error);
    g_autofree char *dir = nullptr;
    const char *tests = g_getenv ("G_TEST_SRCDIR");

    check (error);
    locate (clwrap_device_get_cl_device (device));
    file = fs::absolute (tests != nullptr ? tests : "tests") / "bench/bench-startup.cl";
    dir = g_dir_make_tmp ("clwrap-bench-XXXXXX", &error);
    check (error);
    scratch = dir;
    printf ("Start-up on %s: median (best) in ms, clwrap first\n",
            clwrap_device_get_text (device, CLWRAP_DEVICE_NAME));
  }

  ~Bench ()
  {
    std::error_code ignored;

    fs::remove_all (scratch, ignored);
  }

  void
  cold ()
  {
    std::map<string, Times> times;

    for (int round = 0; round < 5; round++)
      {
        for (const char *contender : contenders)
          measure ({ contender, file, "" }, fresh ("cold"), times[contender]);
        for (string contender : { "clwrap", "raw" })
          measure ({ contender, file, "-DUSE_TYPEDEF", 1, false }, fresh ("cold"),
                   times[contender + " typedef"]);
      }
    report ("cold, first result", times["clwrap"].result, "raw OpenCL", times["raw"].result);
    report ("cold, first result", times["clwrap"].result, "Boost.Compute", times["boost"].result);
    report ("cold, first result, typedef probed", times["clwrap typedef"].result, "raw OpenCL",
            times["raw typedef"].result);
    report ("cold, whole process", times["clwrap"].whole, "Boost.Compute", times["boost"].whole);
  }

  void
  warm ()
  {
    std::map<string, Times> times;
    Times ignored;

    for (const char *contender : contenders)
      measure ({ contender, file, "" }, fresh (contender), ignored);
    /* A GPU's driver takes far longer to start. */
    const double end = now_ms () + 12000;
    for (int round = 0; round < 5 || (round < 61 && now_ms () < end); round++)
      for (const char *contender : contenders)
        measure ({ contender, file, "" }, scratch / contender, times[contender]);
    report ("warm, first result", times["clwrap"].result, "Boost.Compute", times["boost"].result);
    report ("warm, first result", times["clwrap"].result, "the driver's own cache",
            times["raw"].result);
    report ("warm, making the program", times["clwrap"].build, "Boost.Compute",
            times["boost"].build);
  }

  void
  all ()
  {
    std::map<string, Times> times;
    Times ignored;

    for (int round = 0; round <= 5; round++)
      for (const char *contender : { "clwrap", "boost" })
        {
          fresh (fs::path (contender) / (round == 0 ? "" : "driver"));
          measure ({ contender, file, "", 20 }, scratch / contender,
                   round == 0 ? ignored : times[contender]);
        }
    report ("all 20 kernels, driver's cache emptied", times["clwrap"].result, "Boost.Compute",
            times["boost"].result);
  }

  void
  edit (string large)
  {
    const fs::path home = fresh ("edit"), edited = scratch / "edited.cl";
    std::map<string, Times> times;
    int edits = 0;

    if (large.empty ())
      {
        string text = "#include \"" + file + "\"\n";

        for (int n = 20; n < 60; n++)
          text += "KERNEL (" + std::to_string (n) + ")\n";
        write_file (large = scratch / "large.cl", text);
      }
    /* A k0 of the file's own is renamed, to make way for the one that is edited and run. */
    for (int round = 0; round < 5; round++)
      for (const char *mode : { "on", "off" })
        {
          write_file (edited,
                      "#define k0 first\n#include \"" + fs::absolute (large).string ()
                          + "\"\n#undef k0\n"
                            "kernel void k0 (global float *x) { x[get_global_id (0)] = min (16, "
                          + std::to_string (16 + edits++) + "); }\n");
          measure ({ "clwrap", edited, "" }, home, times[mode], mode);
        }
    report ("edit and run a large file, whole process", times["on"].whole, "with the cache off",
            times["off"].whole);
  }

  void
  entries ()
  {
    const fs::path few = fresh ("few"), many = fresh ("many");
    std::vector<double> fills = fill (many, 10000);
    Times few_times, many_times, ignored;

    fill (few, 10);
    for (int round = 0; round <= 21; round++)
      {
        measure ({ "clwrap", file, "" }, few, round == 0 ? ignored : few_times);
        measure ({ "clwrap", file, "" }, many, round == 0 ? ignored : many_times);
      }
    report ("a hit among 10,000 entries", many_times.build, "among 10", few_times.build);
    report ("100 stores, the last 2,000 of 10,000", { fills.end () - 20, fills.end () },
            "the first 2,000", { fills.begin (), fills.begin () + 20 });
  }

private:
  static constexpr const char *contenders[] = { "clwrap", "raw", "boost" };
  string file, platform_index, device_index;
  fs::path scratch;

  void
  locate (cl_device_id id)
  {
    std::vector<compute::platform> platforms = compute::system::platforms ();

    for (size_t i = 0; i < platforms.size (); i++)
      for (size_t j = 0; j < platforms[i].device_count (); j++)
        if (platforms[i].devices ()[j].id () == id)
          {
            platform_index = std::to_string (i);
            device_index = std::to_string (j);
          }
  }

  /* PoCL syncs each file that it writes, and must not wait for what the last contender left. */
  fs::path
  fresh (const fs::path &name) const
  {
    int fd = open (scratch.c_str (), O_RDONLY | O_CLOEXEC);

    fs::remove_all (scratch / name);
    syncfs (fd);
    close (fd);
    return scratch / name;
  }

  /* Returns the time of each hundred stores. */
  static std::vector<double>
  fill (const fs::path &home, unsigned count)
  {
    string dir = home / "clwrap";
    ClwrapCacheSettings settings = { CLWRAP_CACHE_ON, dir.data (), guint64 (1) << 30 };
    ClwrapEntry entry = {};
    std::vector<double> times ((count + 99) / 100);

    for (unsigned i = 0; i < count; i++)
      {
        g_autofree char *key = g_strdup_printf ("%064x", i);
        double start = now_ms ();

        require (clwrap_store_write (&settings, CLWRAP_STORE_PROGRAM, key, &entry, nullptr),
                 "cannot fill the cache");
        times[i / 100] += now_ms () - start;
      }
    return times;
  }

  /* Every cache, the driver's too, lies in home. */
  void
  measure (const Job &job, const fs::path &home, Times &times, const char *cache_mode = "on") const
  {
    const string self = fs::read_symlink ("/proc/self/exe"),
                 n_kernels = std::to_string (job.n_kernels);
    const char *argv[] = { self.c_str (),
                           "--child",
                           job.contender.c_str (),
                           job.file.c_str (),
                           job.flags.c_str (),
                           n_kernels.c_str (),
                           job.to_the_end ? "end" : "stop",
                           platform_index.c_str (),
                           device_index.c_str (),
                           nullptr };
    const std::map<string, string> variables = { { "HOME", home },
                                                 { "CLWRAP_CACHE_DIR", home / "clwrap" },
                                                 { "CLWRAP_CACHE", cache_mode },
                                                 { "POCL_CACHE_DIR", home / "driver" },
                                                 { "CUDA_CACHE_PATH", home / "driver" } };
    g_auto (GStrv) environment = g_get_environ ();
    g_autoptr (GError) error = nullptr;
    g_autofree char *out = nullptr;
    char *rest;
    double start;
    int status;

    fs::create_directories (home / "driver");
    for (const auto &[name, value] : variables)
      environment = g_environ_setenv (environment, name.c_str (), value.c_str (), TRUE);
    start = now_ms ();
    if (g_spawn_sync (nullptr, const_cast<char **> (argv), environment,
                      G_SPAWN_LEAVE_DESCRIPTORS_OPEN, nullptr, nullptr, &out, nullptr, &status,
                      &error))
      g_spawn_check_wait_status (status, &error);
    check (error);
    times.whole.push_back (now_ms () - start);
    times.result.push_back (g_ascii_strtod (out, &rest) - start);
    times.build.push_back (g_ascii_strtod (rest, nullptr));
  }
};

void
run (const std::vector<string> &args)
{
  if (args.size () == 8 && args[0] == "--child")
    {
      Job job = { args[1], args[2], args[3], std::stoi (args[4]), args[5] == "end" };

      if (job.contender == "clwrap")
        run_clwrap (job);
      else
        run_peer (job, std::stoul (args[6]), std::stoul (args[7]));
      return;
    }

  Bench bench;
  bool known = false;
  auto wanted = [&] (const char *part) {
    return (args.empty () || args[0] == part) && (known = true);
  };

  if (wanted ("cold"))
    bench.cold ();
  if (wanted ("warm"))
    bench.warm ();
  if (wanted ("all"))
    bench.all ();
  if (wanted ("edit"))
    bench.edit (args.size () > 1 ? args[1] : "");
  if (wanted ("entries"))
    bench.entries ();
  require (known, "usage: bench-startup [cold|warm|all|edit|entries [LARGE.cl]]");
}

}

int
main (int argc, char **argv)
{
  try
    {
      run ({ argv + 1, argv + argc });
      return 0;
    }
  catch (const std::exception &error)
    {
      fprintf (stderr, "bench-startup: %s\n", error.what ());
      return 1;
    }
}
