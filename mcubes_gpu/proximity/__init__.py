"""Questions about a whole mesh that the GPU answers: which faces cross, and signed distances.

    closing    makes closed, consistently wound surfaces of any triangles
    cutting    cuts faces where they cross, so that each piece is wholly buried or wholly exposed
    exposure   tells those two kinds apart, and judges how clear the inside is
    tree       sorts triangles into a bounding volume hierarchy (BVH)
    distance   runs those steps, and keeps the trees that shaders/proximity/distance.glsl searches

A point is inside if the closed surfaces wind around it at all, so overlapping parts form a union.
Its distance is to the nearest exposed triangle.
"""
