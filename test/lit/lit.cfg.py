# flake8: noqa: F821
"""Tests call taffo, taffo-run and LLVM's tools (FileCheck, not, clang) by name.

%opt is opt with our plugin loaded, and %package lets CMake find this build.
Folders named Inputs hold no tests.
"""
import os
import shlex
import shutil

import lit.formats

config.name = "Taffo"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)

build = config.taffo_build_dir
config.environment["PATH"] = os.pathsep.join(
    [f"{build}/bin", config.llvm_tools_dir, config.cmake_dir, os.environ["PATH"]]
)
for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

plugin = shlex.quote(f"{build}/lib/taffo/TaffoPlugin.so")
# opt isn't built with the sanitizer that the plugin may be.
preload = f"env LD_PRELOAD={config.sanitizer} " if config.sanitizer else ""
config.substitutions += [
    ("%opt", f"{preload}opt -load-pass-plugin {plugin}"),
    ("%taffo-run", "taffo-run"),
    ("%taffo", "taffo"),
    ("%package", f"-DTaffo_DIR={build}/lib/cmake/Taffo"),
    ("%build", build),
    ("%source", os.path.dirname(os.path.dirname(config.test_source_root))),
]

for program in ("arm-none-eabi-gcc", "ccache", "qemu-aarch64", "qemu-system-arm"):
    if shutil.which(program):
        config.available_features.add(program)
if os.environ.get("TAFFO_SLOW_TESTS"):
    config.available_features.add("slow")
if os.path.isdir(f"{build}/lib/taffo/aarch64-linux-gnu"):
    config.available_features.add("aarch64-host")
