import pytest

from kcpgit.search.outline import outline

LICENCE = "/*\n * Copyright 2020 Example\n * Licensed under the Apache License\n */\n"


@pytest.mark.parametrize(
    ("path", "text", "summary", "symbols"),
    [
        (
            "auth.py",
            '#!/usr/bin/env python\n"""Rotates tokens."""\nclass Vault:\n  def open(self): ...\ndef _hidden(): ...\n',
            "Rotates tokens.",
            ["Vault", "open"],
        ),
        ("old.py", '# -*- coding: utf-8 -*-\n"""Old code."""\nprint "x"\ndef run():\n  pass\n', "Old code.", ["run"]),
        (
            "cart.ts",
            '"use client";\n/**\n * Totals a cart.\n */\nexport const rate = 2;\nexport async function total() {}\n',
            "Totals a cart.",
            ["rate", "total"],
        ),
        (
            "pool.go",
            "//go:build linux\n\n// Package pool reuses\n// sockets.\npackage pool\ntype Pool struct{}\n"
            "func (p *Pool) Take() {}\n",
            "Package pool reuses sockets.",
            ["Pool", "Take"],
        ),
        (
            "Bill.java",
            LICENCE + "package a;\nimport b.C;\n/** Prints bills. */\npublic final class Bill {\n"
            "  public static List<Row> rows(int n) {\n    return make(n);\n  }\n}\n",
            "Prints bills.",
            ["Bill", "rows"],
        ),
        (
            "lib.rs",
            "//! Parses frames.\npub(crate) fn parse() {}\npub enum Kind {}\n",
            "Parses frames.",
            ["parse", "Kind"],
        ),
        ("ring.c", "#include <x.h>\n/* A ring. */\nstatic int *ring_new(int n)\n{\n}\n", "A ring.", ["ring_new"]),
        ("ship", "#!/bin/sh\n# Ships a release.\nset -e\nupload() {\n}\n", "Ships a release.", ["upload"]),
        ("a.sql", "-- Orders.\nCREATE TABLE IF NOT EXISTS orders (id int);\n", "Orders.", ["orders"]),
        ("a.md", "# Guide\n\nHow to ship.\n```\n# no\n```\n## Steps\n", "How to ship.", ["Guide", "Steps"]),
        ("late.js", "run();\n// Not a leading comment.\n", "", []),
        ("empty.py", "", "", []),
    ],
)
def test_a_file_is_described_by_its_leading_comment_and_symbols(path, text, summary, symbols):
    assert outline(path, text) == (summary, symbols)


@pytest.mark.parametrize("word", ["word ", "字"])
def test_a_long_comment_is_cut(word):
    assert 300 < len(outline("a.py", f'"""{word * 5000}"""').summary) <= 400
