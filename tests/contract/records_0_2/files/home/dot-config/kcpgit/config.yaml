history:
  auto_scan: false
