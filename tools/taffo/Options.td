// The options that taffo adds to Clang's.

include "llvm/Option/OptParser.td"

def Own : OptionGroup<"own">, HelpText<"OPTIONS (and any of Clang's)">;
def Build : OptionGroup<"build">, HelpText<"FOR BUILD SYSTEMS">;
def Upstream : OptionGroup<"upstream">, HelpText<"FROM UPSTREAM TAFFO">;
def NoEffect : OptionGroup<"no effect">;
def Dropped : OptionGroup<"dropped">;

multiclass Valued<string spelling, string meta, string help, OptionGroup g> {
  def NAME : Separate<["--"], spelling>, MetaVarName<meta>, HelpText<help>,
             Group<g>;
  def NAME#_EQ : Joined<["--"], spelling#"=">, Alias<!cast<Separate>(NAME)>;
}

defm board : Valued<"board", "NAME|FILE.json",
                    "Build for this board (default: host)", Own>;
defm set : Valued<"set", "KEY=VALUE", "Change one key of the profile", Own>;
defm report : Valued<"report", "FILE",
                     "Write the decisions as .txt, .json or .html", Own>;
defm profile_use : Valued<"profile-use", "FILE",
                          "Take ranges from the runs in this profile", Own>;
defm kernel : Valued<"kernel", "FUNCTION",
                     "With -c, prepare this function for autotuning", Own>;
defm kernel_class : Valued<"class", "NAME=LOW:HIGH,...",
                           "Build a version of the kernel for these ranges", Own>;
let Group = Own in {
  def suggest_inputs : Flag<["--"], "suggest-inputs">,
                       HelpText<"Print the inputs that should make its classes">;
  def profile_generate : Flag<["--"], "profile-generate">,
                         HelpText<"Build a program that records its ranges">;
  def no_tune : Flag<["--"], "no-tune">, HelpText<"Build the float baseline">;
  def device_only : Flag<["--"], "device-only">,
                    HelpText<"Run main on the board's accelerator">;
  def list_boards : Flag<["--"], "list-boards">,
                    HelpText<"List the shipped boards">;
  def print_board : Flag<["--"], "print-board">,
                    HelpText<"Print the profile in force">;
  def check_board : Flag<["--"], "check-board">,
                    HelpText<"Check that the board's libraries are installed">;
  def calibrate : Flag<["--"], "calibrate">,
                  HelpText<"Measure this machine, and print a profile for it">;
  def help : Flag<["--", "-"], "help">, HelpText<"Print this text">;
  def version : Flag<["--", "-"], "version">, HelpText<"Print the version">;
  def flto : Flag<["-"], "flto">,
             HelpText<"With -c, write bitcode that is tuned at the link">;
  def fwhole_program : Flag<["-"], "fwhole-program">,
                       HelpText<"With -c or -S, export nothing but main">;
  def Wno_taffo : Flag<["-"], "Wno-taffo">,
                  HelpText<"Silence the tuner's warnings">;
  def Werror_taffo : Flag<["-"], "Werror=taffo">,
                     HelpText<"Make the tuner's warnings errors">;
  def Wno_error_taffo : Flag<["-"], "Wno-error=taffo">,
                        HelpText<"Keep them warnings under -Werror">;
}
def : Flag<["-"], "h">, Alias<help>;
def : Joined<["-"], "flto=">, Alias<flto>;
def fno_lto : Flag<["-"], "fno-lto">;
def save_temps : Flag<["-", "--"], "save-temps">;
def : Joined<["-", "--"], "save-temps=">, Alias<save_temps>;
def : Flag<["-"], "ffat-lto-objects">, Group<Dropped>;
def : Flag<["-"], "fno-fat-lto-objects">, Group<Dropped>;

defm replace : Valued<"replace", "COMPILER",
                      "Translate the rest, a command line for COMPILER", Build>;
defm adopt : Valued<"adopt", "COMPILER",
                    "The same, with COMPILER's C library and linker", Build>;
defm launcher : Valued<"launcher", "WORD",
                       "Compile through this command, such as ccache", Build>;
defm tune_archive : Valued<"tune-archive", "FILE.a",
                           "Tune an archive's bitcode in place", Build>;

let Group = Upstream in {
  def float_output : Separate<["-"], "float-output">, MetaVarName<"FILE">,
                     HelpText<"Also build the float baseline">;
  def Xfloat : Separate<["-"], "Xfloat">, MetaVarName<"OPTION">,
               HelpText<"An option for that build alone">;
  def temp_dir : Separate<["-"], "temp-dir">, MetaVarName<"FOLDER">,
                 HelpText<"Keep the IR of each stage">;
  def enable_err : Flag<["-"], "enable-err">,
                   HelpText<"Print the targets' error bounds">;
  def err_out : Separate<["-"], "err-out">, MetaVarName<"FILE">,
                HelpText<"Write them to a file instead">;
  def Xdta : Separate<["-"], "Xdta">, MetaVarName<"-totalbits=N">,
             HelpText<"The same as --set maxBits=N">;
}
def print_clang : Flag<["-"], "print-clang">;
def print_llvm_bin_dir : Flag<["-"], "print-llvm-bin-dir">;
def : Flag<["-"], "fixp">, Group<Dropped>;
foreach word = ["Xtypededucer", "Xinit", "Xvra", "Xconversion", "Xerr",
                "pe-model", "costmodel", "instructionset",
                "time-profile-file"] in
  def : Separate<["-"], word>, Group<NoEffect>;
foreach word = ["debug", "debug-taffo", "disable-vra", "feedback", "mixedmode",
                "no-mem2reg"] in
  def : Flag<["-"], word>, Group<NoEffect>;
foreach word = ["costmodelfilename=", "instructionsetfile="] in
  def : Joined<["-"], word>, Group<NoEffect>;
