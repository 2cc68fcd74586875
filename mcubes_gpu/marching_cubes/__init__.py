"""Marching cubes proper (Lorensen and Cline 1987): from a texture of samples to triangles.

The samples' signs are packed 32 to a word, and triangles are counted a word at a time.
One case table and one vertex function serve every mode and the indexed mesh, so all of them give
the same triangles.
"""

MODE_NAMES = ("histopyramid", "geometry-shader", "indexed")
DEFAULT_MODE = "histopyramid"
INDEXED_MODE = "indexed"  # the only mode that has a mesh to filter
