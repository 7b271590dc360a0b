# The .NET SDK. scripts/check_hints.py checks each flag against the tool's help.
- command: dotnet build
  phase_a:
    inject: >-
      -v q prints only warnings and errors. --no-restore skips the restore. -c Release picks the configuration.
- command: dotnet test
  phase_a:
    inject: >-
      --filter 'FullyQualifiedName~NAME' picks tests. --no-build reuses the last build. --blame-hang-timeout 60s finds a
      test that hangs.
- command: dotnet run
  phase_a:
    inject: >-
      --project PATH picks the project, and the program's arguments go after --. --no-build starts faster.
- command: dotnet restore
  phase_a:
    inject: >-
      --locked-mode fails if the lock file would change. --force resolves again. --source URL overrides the feeds.
- command: dotnet publish
  phase_a:
    inject: >-
      -r RID --self-contained needs no runtime on the target. -o DIR sets the folder.
- command: dotnet pack
  phase_a:
    inject: >-
      -o DIR collects the packages. --version-suffix TEXT marks a prerelease.
- command: dotnet clean
  phase_a:
    inject: >-
      It cleans one configuration, chosen with -c, and leaves restored assets in obj/.
- command: dotnet format
  phase_a:
    inject: >-
      --verify-no-changes only reports. --include PATHS limits it to the changed files.
- command: dotnet new
  phase_a:
    inject: >-
      dotnet new list shows the templates. -o DIR sets the folder, and --dry-run lists the files first.
- command: dotnet add package
  phase_a:
    inject: >-
      --version N pins it. Previews need --prerelease. --no-restore skips the compatibility check.
- command: dotnet list package
  phase_a:
    inject: >-
      --outdated or --vulnerable checks the feeds. --include-transitive shows indirect packages too.
- command: dotnet tool install
  phase_a:
    inject: >-
      --local records the tool in the repository's manifest, and --global installs it for the user. --version N pins it.
- command: dotnet msbuild
  phase_a:
    inject: >-
      -getProperty:NAME prints one evaluated value. -target:NAME runs one target. -binaryLogger records everything.
- command: dotnet ef
  phase_a:
    inject: >-
      --project and --startup-project are both needed when the context lives in a library. migrations script prints SQL
      and runs nothing.
