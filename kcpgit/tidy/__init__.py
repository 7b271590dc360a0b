"""Finding what in a store needs upkeep. Nothing here changes a file: `operations.settle` does that, when asked."""
