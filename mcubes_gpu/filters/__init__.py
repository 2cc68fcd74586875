"""Mesh to mesh."""
