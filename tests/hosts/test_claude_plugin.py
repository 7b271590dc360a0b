from scripts import claude_plugin


def test_the_plugin_has_the_hooks_that_install_writes():
    assert claude_plugin.MANIFEST.read_text() == claude_plugin.manifest(), "run `python scripts/claude_plugin.py`"
