import frontmatter


def test_memories_become_a_skill_that_a_yaml_reader_accepts(world, store):
    first = store.add(
        "# Fix: port <clash>\n\nSet 5433.\n\n## Why\n```sh\n# keep\n```", tags=["docker"], paths=["app.py"]
    )
    second = store.add("Run the migrations first.", title="Migrations")
    skill = frontmatter.loads(world.kcp(store.root, "skill", first.id, second.id[:6], first.id).stdout)
    assert skill["name"] == "fix-port-clash"
    assert skill["description"] == "Fix: port clash; Migrations. Use when a task involves docker, app.py."
    assert skill.content.startswith(
        "# Fix: port <clash>\n\nSet 5433.\n\n### Why\n```sh\n# keep\n```\n\n- Files: `app.py`"
    )
    assert skill.content.count("Set 5433.") == 1 and "# Migrations\n\nRun the migrations first." in skill.content
    assert world.git(store.root, "status", "--porcelain") == ""


def test_a_skill_is_named_after_its_folder_and_never_overwrites_unasked(world, store):
    command = ("skill", store.add("端口冲突").id, "--output", ".claude/skills/local-db")
    file = store.root / world.json(store.root, *command)["path"]
    assert file.name == "SKILL.md" and frontmatter.load(str(file))["name"] == "local-db"
    assert "--force" in world.kcp(store.root, *command, check=False).stderr
    world.kcp(store.root, *command, "--force", "--description", "When the database will not start")
    assert frontmatter.load(str(file))["description"] == "When the database will not start"


def test_a_bad_name_or_id_is_one_sentence(world, store):
    for arguments, expected in ([store.add("x").id, "--name", "../Up"], "lower-case"), (["nosuchid"], "nosuchid"):
        done = world.kcp(store.root, "skill", *arguments, check=False)
        assert (done.returncode, done.stdout) == (1, "") and expected in done.stderr
