"""Volumes, grids and meshes as plain NumPy values. Nothing here touches OpenGL."""
