"""The 3D texture of samples, and all else that marching cubes needs to know of a source."""
