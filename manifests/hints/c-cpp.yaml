# Compilers, build systems and debuggers for C and C++. scripts/check_hints.py checks each flag against the tool's help.
- command: make
  phase_a:
    inject: >-
      -j N builds in parallel, and -O keeps each job's output together. -k carries on after an error, and -n only prints
      the commands.
- command: cmake
  phase_a:
    inject: >-
      -S . -B build configures, and --build build --parallel builds with any generator. --fresh drops a stale cache.
- command: ctest
  phase_a:
    inject: >-
      --output-on-failure shows why a test failed. -R REGEX picks tests, --rerun-failed repeats, and --test-dir build
      saves a cd.
- command: ninja
  phase_a:
    inject: >-
      -C DIR picks the build folder. -k 0 reports every error. -d explain says why something is rebuilt.
- command: meson setup
  phase_a:
    inject: >-
      --reconfigure changes an existing build folder, and --wipe starts it again. --buildtype picks optimisation.
- command: meson compile
  phase_a:
    inject: >-
      -C DIR picks the build folder. -v shows the compiler's command lines.
- command: meson test
  phase_a:
    inject: >-
      --print-errorlogs shows failing output. --suite NAME picks a group, and --list names the tests.
- command: bazel build
  phase_a:
    inject: >-
      --keep_going reports every error, and --verbose_failures prints the failed command. Changing flags discards the
      analysis cache.
- command: bazel test
  phase_a:
    inject: >-
      --test_output=errors prints failing logs. --test_filter=NAME picks cases. --nocache_test_results forces a run.
- command: gcc|cc
  phase_a:
    inject: >-
      -Wall -Wextra finds most slips. -fsyntax-only just checks. -fsanitize=address -g catches memory errors. Libraries
      go after the files that use them.
- command: g++|c++
  phase_a:
    inject: >-
      -fmax-errors=3 cuts template cascades short. -fsyntax-only just checks. -fsanitize=undefined -g catches undefined
      behaviour.
- command: clang|clang++
  phase_a:
    inject: >-
      -ferror-limit=3 cuts cascades short. -fsyntax-only just checks. -fsanitize=address -g catches memory errors.
- command: clang-format
  phase_a:
    inject: >-
      --dry-run --Werror only reports, and -i rewrites. --lines=START:END keeps the diff small.
- command: clang-tidy
  phase_a:
    inject: >-
      -p DIR names the folder of compile_commands.json. --checks=LIST narrows it, --quiet prints less, and --fix applies
      fixes.
- command: cppcheck
  phase_a:
    inject: >-
      --enable=warning adds useful checks. Findings leave the exit code 0 without --error-exitcode=1. -q hides progress.
- command: gdb
  phase_a:
    when: first_use
    inject: >-
      It waits at a prompt unless you give --batch. --batch -ex run -ex bt --args PROGRAM prints a crash's stack.
- command: valgrind
  phase_a:
    inject: >-
      --leak-check=full shows where leaks were allocated, and --track-origins=yes where unset values came from.
      --error-exitcode=1 fails on findings.
- command: conan install
  phase_a:
    inject: >-
      --build=missing compiles what has no binary. -s build_type=Debug must match the build's own type.
- command: pkg-config
  phase_a:
    inject: >-
      --cflags --libs NAME prints what the compiler needs. --modversion gives the version, and --print-errors says why
      one is not found.
- command: objdump
  phase_a:
    inject: >-
      --disassemble=SYMBOL limits it to one function. -C makes C++ names readable, and -S mixes in the source.
- command: nm
  phase_a:
    inject: >-
      -C makes C++ names readable. -u lists undefined symbols, and -D reads a shared library's.
- command: readelf
  phase_a:
    inject: >-
      -d lists needed libraries and the run path. -W stops long names being cut.
