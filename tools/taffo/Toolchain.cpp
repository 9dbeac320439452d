#include "Toolchain.h"

#include "clang/Options/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace clang::options;

namespace taffo::driver {
namespace {

constexpr const char *ArmToolchain = "arm-none-eabi";

/// The folder of the highest version under \p Parent.
std::string newestIn(const std::string &Parent) {
  std::string Newest = Parent + "/VERSION";
  StringRef Version;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry(Parent, Code), End;
       Entry != End && !Code; Entry.increment(Code))
    if (sys::path::filename(Entry->path()).compare_numeric(Version) > 0) {
      Newest = Entry->path();
      Version = sys::path::filename(Newest);
    }
  return Newest;
}

std::string picolibc(const Core &Processor) {
  return TAFFO_CROSS_ROOT "/lib/picolibc/" + Processor.Toolchain;
}

std::string libraryDir(const Core &Processor) {
  return picolibc(Processor) + "/lib/" + Processor.Multilib;
}

std::string libgcc(const Core &Processor) {
  return newestIn(TAFFO_CROSS_ROOT "/lib/gcc/" + Processor.Toolchain) + "/" +
         Processor.Multilib + "/libgcc.a";
}

std::string share(const Session &Run, const char *Name) {
  return Run.Prefix + "/share/taffo/" + Name;
}

bool isArm(const Core &Processor) {
  return Processor.Toolchain == ArmToolchain;
}

bool isCrossLinux(const Core &Processor) {
  return !Processor.isBareMetal() && Processor.Runtime != "host";
}

std::string define(const std::string &Symbol, uint64_t Value) {
  return "--defsym=" + Symbol + "=" + utostr(Value);
}

Error require(const std::string &Path, const Twine &Remedy) {
  if (sys::fs::exists(Path))
    return Error::success();
  return createStringError("this board needs " + Path + "; " + Remedy);
}

Error checkBareMetal(const Core &Processor) {
  return joinErrors(
      joinErrors(
          require(libraryDir(Processor) + "/libc.a",
                  "install picolibc-" + Processor.Toolchain),
          require(libgcc(Processor), "install gcc-" + Processor.Toolchain)),
      require(llvmTool("ld.lld"), "install lld-22"));
}

Words picolibcHeaders(const Core &Processor) {
  // Debian has libstdc++ only for Arm. Its templates serve RV32 as well.
  std::string Cxx = newestIn(TAFFO_CROSS_ROOT "/include/newlib/c++");
  std::string Variant =
      isArm(Processor) ? Processor.Multilib : "thumb/v7-m/nofp";
  Words Options = {
      "-nostdlibinc", "-idirafter" + picolibc(Processor) + "/include",
      "-stdlib++-isystem" + Cxx,
      "-stdlib++-isystem" + Cxx + "/" + ArmToolchain + "/" + Variant,
      "-ftls-model=local-exec", "-D_POSIX_TIMERS", "-D_POSIX_MONOTONIC_CLOCK",
      // Leaves out the header that hides sqrt, fabs and fma in assembly.
      "-D_MACHINE_MATH_H_"};
  if (!isArm(Processor))
    append(Options, {"-fno-exceptions", "-fno-rtti"});
  return Options;
}

Words bareMetalLinkerArgs(const Session &Run) {
  const Core &Processor = Run.Profile.Main;
  const ClangArgs &User = Run.Command.Clang;
  Words Args = {"--gc-sections", "-znorelro", "--target2=rel",
                "-L" + libraryDir(Processor)};
  bool OwnScript = namesLinkerScript(User);
  if (!OwnScript) {
    for (const auto &[Name, Region] : Processor.Memories)
      append(Args, {define("__" + Name, Region.Origin),
                    define("__" + Name + "_size", Region.Bytes)});
    append(Args, {define("__stack_size", Processor.StackBytes), "--wrap=fopen",
                  "-T", share(Run, "bare-metal.ld")});
  }
  append(Args, {"--start-group", runtimeLibrary(Run, Processor, "taffo")});
  if (!OwnScript)
    Args.push_back(runtimeLibrary(Run, Processor, "taffo-bare-metal"));
  if (!User.has({OPT_nostdlib, OPT_nodefaultlibs})) {
    if (sys::fs::exists(libraryDir(Processor) + "/libstdc++.a"))
      Args.push_back("-lstdc++");
    append(Args, {"-lc", "-lsemihost"});
  }
  append(Args, {libgcc(Processor), "--end-group"});
  return Args;
}

Words clusterLinkerArgs(const Session &Run, const Core &Cluster) {
  return {"--gc-sections",
          define("__hero_l1_size", Cluster.Memories.at("l1").Bytes),
          define("__hero_l2_size", Cluster.Memories.at("l2").Bytes),
          define("__hero_cores", Cluster.Count),
          define("__hero_stack_size", Cluster.StackBytes),
          define("__hero_dma", 1 + static_cast<unsigned>(Run.Profile.Dma)),
          "-T",
          share(Run, "hero-sysroot/hero.ld"),
          "-L" + libraryDir(Cluster),
          "--start-group",
          runtimeLibrary(Run, Cluster, "taffo-hero"),
          runtimeLibrary(Run, Cluster, "taffo"),
          "-lc",
          libgcc(Cluster),
          "--end-group"};
}

void appendForLinker(Words &Options, const Words &LinkerArgs) {
  for (const std::string &Word : LinkerArgs)
    append(Options, {"-Xlinker", Word});
}

/// Our libraries for a main core whose C library somebody else links.
Words hostedLibraries(const Session &Run) {
  const Core &Processor = Run.Profile.Main;
  Words Libraries;
  if (Run.Profile.Accelerator)
    Libraries.push_back(runtimeLibrary(Run, Processor, "taffo-offload"));
  if (isCrossLinux(Processor))
    Libraries.push_back(runtimeLibrary(Run, Processor, "taffo-openmp"));
  Libraries.push_back(runtimeLibrary(Run, Processor, "taffo"));
  if (Run.Profile.Accelerator)
    Libraries.push_back("-lstdc++");
  return Libraries;
}

} // namespace

std::string llvmTool(StringRef Name) {
  return (TAFFO_LLVM_BIN_DIR "/" + Name).str();
}

std::string runtimeLibrary(const Session &Run, const Core &Processor,
                           StringRef Name) {
  return (Run.Prefix + "/lib/taffo/" + Processor.Runtime + "/lib" + Name + ".a")
      .str();
}

Error checkToolchain(const Session &Run) {
  Error Problems = require(llvmTool("clang"), "install clang-22");
  auto Check = [&](const Core &Processor, bool OwnLibraries) {
    if (Processor.isBareMetal() && OwnLibraries)
      Problems = joinErrors(std::move(Problems), checkBareMetal(Processor));
    Problems = joinErrors(
        std::move(Problems),
        require(runtimeLibrary(Run, Processor, "taffo"),
                "rebuild Taffo with that core's C library installed"));
  };
  Check(Run.Profile.Main, !Run.Command.AdoptsToolchain);
  if (Run.Profile.Accelerator)
    Check(*Run.Profile.Accelerator, true);
  return Problems;
}

bool namesLinkerScript(const ClangArgs &User) {
  return any_of(User, [](const ClangArg &Each) {
    StringRef Value = Each.Value;
    return Each.is({OPT_T}) ||
           (Each.is({OPT_Wl_COMMA, OPT_Xlinker}) &&
            (Value.starts_with("-T") || Value.starts_with("--script")));
  });
}

Words targetOptions(const Core &Processor) {
  Words Options = {"--target=" + Processor.Triple};
  append(Options, Processor.Flags);
  return Options;
}

Words lenientOptions(const ClangArgs &User) {
  if (is_contained(User.spell(), "-Werror"))
    return {};
  return {"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
          "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types"};
}

Words compileOptions(const Session &Run) {
  const Core &Processor = Run.Profile.Main;
  Words Options = targetOptions(Processor);
  append(Options, {"-D__TAFFO__", "-isystem", share(Run, "include")});
  if (Processor.isBareMetal() &&
      !Run.Command.Clang.has({OPT_nostdinc, OPT_nostdlibinc, OPT__sysroot_EQ}))
    append(Options, picolibcHeaders(Processor));
  if (Run.Command.DeviceOnly)
    Options.push_back("-D__PULP__");
  else if (Run.Profile.Accelerator)
    Options.push_back("-fno-optimize-sibling-calls");
  if (Run.Profile.Accelerator || Run.Command.DeviceOnly) {
    append(Options, {"-fopenmp", "-isystem", share(Run, "hero-sysroot/include"),
                     "-include", share(Run, "hero-sysroot/include/hero_64.h")});
    append(Options, lenientOptions(Run.Command.Clang));
  }
  return Options;
}

Words linkOptions(const Session &Run) {
  const Core &Processor = Run.Profile.Main;
  Words Options;
  if (Processor.isBareMetal() || isCrossLinux(Processor))
    Options = {"-fuse-ld=lld", "--ld-path=" + llvmTool("ld.lld")};
  if (Run.Command.Clang.has({OPT_r}))
    return Options;
  if (Processor.isBareMetal()) {
    Options.push_back("-nostdlib");
    if (Run.Command.DeviceOnly)
      append(Options, {"-u", "__hero_main"});
    appendForLinker(Options, Run.Command.DeviceOnly
                                 ? clusterLinkerArgs(Run, Processor)
                                 : bareMetalLinkerArgs(Run));
    return Options;
  }
  if (isCrossLinux(Processor))
    Options.push_back("-static");
  appendForLinker(Options, hostedLibraries(Run));
  return Options;
}

Words adoptedLinkOptions(const Session &Run, bool UsesOpenMP) {
  Words Options = hostedLibraries(Run);
  // Our object says that it needs no executable stack and arm-none-eabi-gcc's
  // say nothing, a mix that ld warns about.
  if (Run.Profile.Main.isBareMetal())
    Options.push_back("-Wl,-z,noexecstack");
  // GCC's own OpenMP library lacks the calls that Clang emits.
  if ((UsesOpenMP || Run.Profile.Accelerator) &&
      Run.Profile.Main.Runtime == "host")
    Options.push_back(TAFFO_LLVM_LIB_DIR "/libomp.so");
  return Options;
}

Words deviceLinkCommand(const Session &Run, const Words &Objects,
                        const std::string &Output) {
  Words Argv = {llvmTool("ld.lld"), "-o", Output};
  append(Argv, Objects);
  append(Argv, clusterLinkerArgs(Run, *Run.Profile.Accelerator));
  return Argv;
}

} // namespace taffo::driver
