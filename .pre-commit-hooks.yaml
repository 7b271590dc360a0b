- id: kcpgit-check
  name: kcpgit check
  description: Find broken files, dangling links and secrets in agent-memory/.
  entry: kcpgit check
  language: python
  files: ^agent-memory/
  pass_filenames: false
