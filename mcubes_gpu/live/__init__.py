"""Surfaces that stay on the GPU between frames, and finished meshes that are uploaded to it."""
