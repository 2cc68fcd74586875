"""Turning text into a `GlslField`: scene files, Shadertoy shaders and formulas."""
