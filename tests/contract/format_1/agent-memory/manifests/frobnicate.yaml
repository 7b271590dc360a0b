command: "frobnicate"
phase_a:
  inject: Use --only NAME for one part.
phase_b:
  filter: keep_matching
  patterns: ["RESULT"]
phase_c:
  log: true
