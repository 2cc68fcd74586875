"""The one way from a source to finished meshes.

    Request -> a Part for each level or label -> Plan -> bricks -> welding -> filters -> Mesh

`pipeline` runs these steps. A brick is meshed by the shaders that mesh a whole source, from its
own samples and a halo around them, here or on a cluster. A source that fits is one brick.
"""
