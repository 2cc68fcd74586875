// One step of a HistoPyramid traversal maps (node, rank among its outputs) to the same pair for the
// child that holds the output. `sums` are the running sums of the node's first four children.

uvec2 hp_step(uvec2 at, uvec4 sums) {
    uvec4 passed = uvec4(greaterThanEqual(at.yyyy, sums));
    uvec4 skipped = sums & -passed;
    return uvec2(
        5u * at.x + 1u + (passed.x + passed.y) + (passed.z + passed.w),
        at.y - max(max(skipped.x, skipped.y), max(skipped.z, skipped.w))
    );
}
