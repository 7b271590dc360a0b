manifests:
  - name: c-builds
    command: make|ninja|cmake|meson|configure|bazel
    phase_b:
      filter: drop_matching
      recognise: ["%] Building C", "\n-- The C compiler identification", "\nchecking for gcc... "]
      whole_with: -n --just-print -p --print-data-base help query
      patterns:
        - '^g?make(?:\[\d+\])?: Leaving directory '
        - '^\[ *\d+%\] Built target '
        - '^-- (?:Detecting |Check for working |Check size of |Looking for (?!.*not found)|Performing Test (?!.*Failed)|Up-to-date: )'
        - '^(?:Scanning dependencies|Consolidate compiler generated dependencies) of target '
        - '^checking .*\.\.\. (?:\(cached\) )?yes$'
      headings:
        - '^g?make(?:\[\d+\])?: Entering directory '
        - '^(?:libtool: \w+: +)?(?:\S*/)?(?:ccache )?(?:[\w-]*-)?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d+)? +(?:-|\S+\.\w+ )'
        - '^\[ *\d+(?:%|/\d+)\] (?:Building|Compiling|Linking|Generating) '
        - '^ +(?:CC|CXX|AR|LD|CCLD|CXXLD|GEN) +\S+$'
  - name: ctest
    command: ctest
    phase_b:
      filter: drop_matching
      recognise: ["\nTest project "]
      whole_with: -N --show-only
      patterns:
        - '^ *\d+/\d+ Test +#\d+: .* Passed +[\d.]+ sec$'
        - '^Internal ctest changing into directory'
      headings:
        - '^ +Start +\d+: '
  - name: googletest
    phase_b:
      filter: drop_matching
      recognise: ["[ RUN      ] "]
      patterns:
        - '^(?:\d+: )?\[(?:       OK |-{10})\] '
      headings:
        - '^(?:\d+: )?\[ RUN      \] '
  - name: c-compilers
    command: gcc|g++|cc|c++|clang|clang++|clang-tidy|cppcheck
    phase_b:
      filter: drop_matching
      whole_with: -E -M -MM -v
  - name: c++-templates
    phase_b:
      filter: general
      recognise: ["/include/c++/"]
      patterns:
        - '^(?:In file included| +) from \S*/include/c\+\+/'
      blocks:
        - start: '^\S*/include/c\+\+/\S+ +(?:required from |note: +(?:candidate|template argument|.* is not derived from))'
          more: '^ +\d* \|'
