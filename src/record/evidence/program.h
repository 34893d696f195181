// What warpglass sees from outside the program.
#pragma once

#include "platform/machine.h"
#include "record/evidence/topic.h"
#include "record/modes.h"

namespace wg::evidence {

// These three become the tables `run` and `setting`, so that a folder of records is whole however the run ended.
struct RunStart {
  record::Backend backend;
  record::RunMode mode;
  PrivateText tool, host, directory, program, command;
  std::optional<int64_t> rank;
  WG_TOPIC("run", backend, mode, tool, host, directory, program, command, rank);
};

struct Setting {
  PrivateText name, value;
  WG_TOPIC("setting", name, value);
};

struct RunEnd {
  int status;
  PrivateText signal;
  WG_TOPIC("exit", status, signal);
};

enum class StartProblem { other, missing };
constexpr auto names_of(StartProblem) { return enum_names("other", "missing"); }

struct CannotStart {
  FilePath file;
  PrivateText reason;  // The system's. Otherwise the loader did not find `library`.
  StartProblem problem;
  bool nearby;  // It is not in PATH, but in the working directory.
  PrivateText library;
  WG_TOPIC("cannot-start", file, reason, problem, nearby, library);
};

enum class EscapeWay { static_link, setuid, injector, other_system };
constexpr auto names_of(EscapeWay) { return enum_names("static", "setuid", "injector", "other-system"); }

struct Escaped {
  FilePath file;
  EscapeWay way;
  PrivateText injector;
  PrivateText starts;  // The CUDA program, if `file` is only a wrapper.
  WG_TOPIC("escaped", file, way, injector, starts);
};

struct InnerRun {
  PrivateText program;
  WG_TOPIC("inner-run", program);
};

struct StillRunning {
  int64_t pid;
  PrivateText name;
  WG_TOPIC("still-running", pid, name);
};

struct TimeLimit {
  double seconds;
  WG_TOPIC("time-limit", seconds);
};

// From a program's file, when it launched nothing.
using UsesOpenCl = AboutFile<"uses-opencl">;
using KernelFound = AboutKernel<"kernel-found">;

struct CudaCode {
  FilePath file;
  int toolkit;  // Its major version.
  WG_TOPIC("cuda-code", file, toolkit);
};

struct ProgramUnreadable {
  FilePath file;
  PrivateText reason;
  WG_TOPIC("program-unreadable", file, reason);
};

struct BuiltFor {
  PublicText targets;
  WG_TOPIC("built-for", targets);
};

using Machine = Named<"machine", platform::GpuPresence>;
using Display = Named<"display", platform::DisplaySetup>;

// The program links Microsoft's runtime for Debug builds.
using DebugRuntime = AboutFile<"debug-runtime">;

struct Driver {
  PrivateText path;  // Of the library that was loaded. Otherwise `error` says why none was.
  PrivateText error;
  int version;              // As in 13000 for CUDA 13.0.
  std::optional<int> init;  // What cuInit returned.
  WG_TOPIC("driver", path, error, version, init);
};

struct DriverGpu {
  PublicText name;
  int architecture;
  bool tcc;  // On Windows, it is kept from the desktop, and so has neither watchdog nor batches.
  WG_TOPIC("driver-gpu", name, architecture, tcc);
};

struct CounterAccess {
  bool admin_only, wsl, container;
  PrivateText holder;
  bool open_to_all;  // The driver's setting says so. If neither this nor `admin_only` is set, it could not be read.
  bool elevated;
  WG_TOPIC("counter-access", admin_only, wsl, container, holder, open_to_all, elevated);
};

// Found while the records become a report.
using RecordsDamaged = Event<"records-damaged">;
using SourceEdited = AboutFile<"source-edited">;  // After it was compiled, so it was not stored.

using ProgramTopics = TopicList<RunStart, Setting, RunEnd, CannotStart, Escaped, InnerRun, StillRunning, TimeLimit,
                                UsesOpenCl, KernelFound, CudaCode, ProgramUnreadable, BuiltFor, Machine, Display,
                                DebugRuntime, Driver, DriverGpu, CounterAccess, RecordsDamaged, SourceEdited>;

}  // namespace wg::evidence
