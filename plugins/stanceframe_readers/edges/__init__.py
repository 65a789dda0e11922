"""Graphs as files: edge lists, Gset, GraphML and Matrix Market."""
