manifests:
  - name: mvn
    command: mvn|mvnd
    phase_b:
      filter: drop_matching
      recognise: ["[INFO] Scanning for projects..."]
      whole_with: dependency:tree dependency:list help:effective-pom help:evaluate help:describe
      patterns:
        - '^(?:\[INFO\] )?Download(?:ing|ed)(?: from \S+)?: '
        - '^Progress \(\d+\): '
        - '^\[(?:INFO|ERROR|WARNING)\] *$'
        - '^(?:\[INFO\] )?(?:-{8,}(?:[<\[] .* [>\]]-+)?| T E S T S|Results ?:)$'
        - '^\[INFO\] (?:Scanning for projects|skip non existing |Changes detected|Recompiling the module|Nothing to compile)'
        - '^\[INFO\] (?:Compiling \d+ source|Copying \d+ resource|Using .* (?:encoding|provider)|No sources to compile)'
        - '^\[INFO\] (?:Finished at: |Deleting /|Installing /|Surefire report directory|  from \S*pom\.xml)'
        - '^(?:\[INFO\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed'
        - '^\[ERROR\] (?:To see the full stack|Re-run Maven using|For more information about the errors|(?:-> )?\[Help \d\]|Please refer to dump files)'
      headings:
        - '^(?:\[INFO\] )?Running [\w.$]+$'
        - '^\[INFO\] --- .* ---$'
      inject_on_failure: "Maven's full test reports, if tests ran, are in target/surefire-reports/."
  - name: gradle
    command: gradle
    phase_b:
      filter: drop_matching
      recognise: ["\n> Task :"]
      whole_with: dependencies dependencyInsight tasks properties projects
      patterns:
        - '^> Task \S+ (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED)$'
        - '^\S.* > .* (?:PASSED|STARTED)$'
        - '^(?:Download(?:ing)? https?://|Starting a Gradle Daemon|<[-=]+> \d+% |\* Try:$)'
        - '^> (?:Run with --(?:stacktrace|info|scan)|Get more help at)'
      headings:
        - '^> Task \S+$'
  - name: sbt
    command: sbt
    phase_b:
      filter: drop_matching
      patterns:
        - '^\[info\] (?:welcome to sbt|loading |set current project|done compiling|[Rr]esolving |downloading )'
        - '^\[info\] +- (?!.*(?:\*\*\*|!!!))'
  - name: javac
    command: javac|kotlinc|scalac
    phase_b: {filter: drop_matching}
  - name: java
    command: java|ant
    phase_b: {filter: general}
