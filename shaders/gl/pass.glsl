// The frame of every compute pass. The pass defines run(), which is called once for each index
// below pass_size.

layout(local_size_x = 256) in;

uniform uint pass_size;

void run(uint index);

uint invocation() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    return group * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
}

// For a pass that must not do anything twice.
bool is_spare() {
    return invocation() >= pass_size;
}

void main() {
    // Spare invocations repeat the last one. Under an `if`, a software renderer would fetch every
    // uniform once for each lane.
    run(min(invocation(), pass_size - 1u));
}
