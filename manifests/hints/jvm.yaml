# Builds, tests and tools for the JVM. scripts/check_hints.py checks each flag against the tool's help.
- command: mvn
  phase_a:
    inject: >-
      -B -ntp drops colour and download progress. One module with what it needs, -pl NAME -am. -o works offline.
- command: mvn test
  phase_a:
    inject: >-
      One test, -Dtest=Class#method. One module, -pl NAME -am. -B -ntp drops download progress. Reports are in
      target/surefire-reports/.
- command: mvn verify
  phase_a:
    inject: >-
      Runs integration tests too; one of them, -Dit.test=NAME. -fae builds the other modules before it fails. -rf :NAME
      resumes at a module.
- command: mvn package
  phase_a:
    inject: >-
      -DskipTests still compiles the tests. -T 1C builds modules in parallel. -q prints only errors.
- command: mvn install
  phase_a:
    inject: >-
      Writes to ~/.m2, where other checkouts will see it; verify is enough to test. -pl NAME -am limits it to one
      module.
- command: mvn compile
  phase_a:
    inject: >-
      -q prints only errors. Tests are compiled by test-compile. -e adds a failing plugin's stack trace.
- command: mvn dependency
  phase_a:
    inject: >-
      dependency:tree -Dincludes=GROUP:ARTIFACT shows who pulls one in. -U retries downloads whose failure was cached.
- command: gradle
  phase_a:
    inject: >-
      --console=plain gives a clean log. One project, :NAME:TASK. --offline skips the network. -m lists what would run.
- command: gradle test
  phase_a:
    inject: >-
      One class or method, --tests 'pkg.Class.method'. --rerun runs it even when up to date. --fail-fast stops early.
      Reports are in build/reports/tests/.
- command: gradle build
  phase_a:
    inject: >-
      -x test leaves tests out. --continue reports every failing task. --stacktrace helps when the build script is at
      fault.
- command: gradle dependencies
  phase_a:
    inject: >-
      The whole tree is long: choose one with --configuration runtimeClasspath, or use dependencyInsight.
- command: gradle dependencyInsight
  phase_a:
    inject: >-
      --dependency NAME --configuration runtimeClasspath explains which version won, and why.
- command: gradle tasks
  phase_a:
    inject: >-
      Tasks without a group are hidden unless you add --all. --group NAME lists one group.
- command: sbt
  phase_a:
    inject: >-
      It starts slowly: give several commands in one call, or use --client. One suite, 'testOnly *Name'. testQuick
      repeats what failed.
- command: ant
  phase_a:
    inject: >-
      -p lists the targets. -q prints less. -k carries on with targets that do not depend on the failed one.
- command: java
  phase_a:
    inject: >-
      A single .java file runs without compiling first. -ea turns assertions on. Options go before -jar; -cp is ignored
      with it.
- command: javac
  phase_a:
    inject: >-
      -d DIR keeps class files out of the sources. --release N also checks the API against that version. -Werror fails
      on warnings.
- command: jar
  phase_a:
    inject: >-
      --list --file X shows the contents without unpacking. --describe-module prints the module and what it requires.
- command: javap
  phase_a:
    inject: >-
      -p includes private members, -c shows bytecode, and -cp JAR reads a class straight from a jar.
- command: jdeps
  phase_a:
    inject: >-
      -s gives one line for each dependency. --jdk-internals finds uses of internal APIs. --print-module-deps feeds
      jlink.
- command: jcmd
  phase_a:
    inject: >-
      -l lists running JVMs. PID Thread.print dumps threads, and PID GC.class_histogram counts objects.
- command: jstack
  phase_a:
    inject: >-
      -l adds the locks that each thread holds. Deadlocks are reported at the end of the dump.
- command: keytool
  phase_a:
    inject: >-
      -list -keystore FILE shows entries. Give -storepass, or it waits at a prompt.
- command: kotlinc
  phase_a:
    inject: >-
      -include-runtime -d app.jar makes a jar that runs alone. -script runs a .kts file.
- command: ktlint
  phase_a:
    inject: >-
      -F fixes what it can. --relative shortens paths.
