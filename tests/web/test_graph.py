from tests.web.samples import plant


def test_each_linked_pair_is_one_edge_and_unlinked_memories_are_there_too(viewer, store):
    plant(store, "alpha111", "related: [beta, alpha111, missing]")
    plant(store, "beta2222", "related: [alpha111]")
    plant(store, "alone333")
    graph = viewer.get("graph")
    assert {node["id"] for node in graph["nodes"]} == {"alpha111", "beta2222", "alone333"}
    assert [{edge["source"], edge["target"]} for edge in graph["edges"]] == [{"alpha111", "beta2222"}]


def test_a_large_graph_is_cut_to_a_neighbourhood(viewer, store):
    for number in range(10, 40):
        plant(store, f"link{number}", f"related: [link{number + 1}]")
        plant(store, f"lone{number}")
    around = viewer.get("graph?around=link20&limit=5")
    assert {node["id"] for node in around["nodes"]} == {f"link{number}" for number in range(18, 23)}
    cut = viewer.get("graph?limit=10")
    assert (len(cut["nodes"]), len(cut["edges"]), cut["total"]) == (10, 9, 60)


def test_a_superseded_memory_shows_only_around_its_successor(viewer, store):
    plant(store, "older111")
    plant(store, "newer222", "supersedes: [older111]")
    assert viewer.get("graph")["edges"] == []
    edge = {"source": "newer222", "target": "older111", "kind": "supersedes"}
    assert viewer.get("graph?around=newer222")["edges"] == [edge]


def test_a_search_shows_the_matches_with_their_neighbours(viewer, store):
    plant(store, "alpha111", "related: [beta2222]", "Zeppelins float.")
    plant(store, "beta2222", "related: [gamma333]")
    plant(store, "gamma333")
    graph = viewer.get("graph?q=zeppelin")
    assert {node["id"]: node["match"] for node in graph["nodes"]} == {"alpha111": True, "beta2222": False}
    assert len(graph["edges"]) == 1
