"""Reading arrays that stay on disk, such as memory maps, Zarr, HDF5 and Dask, a box at a time."""
