"""OpenGL plumbing: contexts, shader composition, memory and passes. Nothing here knows of cubes.

A `Device` wraps one context with its compiled programs and a pool of spare textures. The library's
own context lives on a thread of its own, so it never displaces the one that a caller has current.
"""
