# Team settings for kcpgit. `kcpgit config` lists them all.
format: 1
