"""The one way from a source to finished meshes.

    Request -> a Part for each level or label -> Plan -> bricks -> welding -> filters -> Mesh

`pipeline` runs these steps. A mesh that is taken as it is goes straight to the filters.
"""
