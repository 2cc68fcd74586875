"""From a source to meshes and files.

    Plan -> bricks, meshed here or on a cluster -> welded -> filters -> Mesh -> file

A brick is meshed by the shaders that mesh a whole source, from its own samples and a halo around
them. A source that fits is one brick. `Surface` is such a brick that stays on the GPU.
"""
