# Every output has a line end, so this one is always recognised.
manifests:
  - name: any-tool
    phase_b:
      filter: general
      recognise: ["\n"]
      patterns:
        - '^ *\|$'                                   # the empty margin of a source excerpt
        - '^.{0,60}(?:━{10}|\d%\|[█▏▎▍▌▋▊▉# ]{5}|\[[=#]{5,}>? *\] +\d)(?=.*(?:B/s|it/s|s/it|\d%|\dB))'
      frames:
        - '^\s+at (?:java\.base/|(?:app//)?(?:java|jdk|sun|junit|worker|org\.(?:junit|testng|gradle|apache\.maven))\.)'
        - '^\s+at org\.(?:springframework|hibernate|mockito|apache\.(?:catalina|coyote|tomcat))\.'
        - '^\s+at .*(?:node:(?:internal|async_hooks)|node_modules/(?:@?jest|mocha|@?vitest|ava/))'
        - '^\s+at (?:System\.(?:Reflection|RuntimeMethodHandle)|NUnit\.Framework|Xunit\.Sdk)\.'
        - '^\s+# /.*/gems/(?:rspec|bundler|minitest)'
