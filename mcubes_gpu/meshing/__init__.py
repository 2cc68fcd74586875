"""Sources of any size, as bricks that share their faces.

Each brick is meshed by the shaders that mesh a whole source, from a window of samples a little
larger than itself. The pieces are then welded by the grid edges that their vertices lie on.
"""
