manifests:
  - name: dotnet
    command: dotnet|msbuild
    phase_b:
      filter: drop_matching
      recognise: ["  Determining projects to restore..."]
      whole_with: --list-tests --info list
      patterns:
        - '^ +(?:Determining projects to restore|Restored \S+proj|All projects are up-to-date|Passed \S.* \[.* m?s\]$)'
        - '^(?:Microsoft \(R\) |Copyright \([Cc]\) Microsoft|MSBuild version |VSTest version |Starting test execution|A total of \d+ test files)'
        - '^\[xUnit\.net [\d:.]+\] +(?:Discover(?:ing|ed)|Starting|Finished): '
