// The frame of every compute pass. The pass defines run(), which is called once for each index
// below pass_size.

layout(local_size_x = 256) in;

uniform uint pass_size;

void run(uint index);

void main() {
    uint group = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    uint index = group * gl_WorkGroupSize.x + gl_LocalInvocationID.x;
    // Spare invocations repeat the last one. Under an `if`, a software renderer would fetch every
    // uniform once for each lane.
    run(min(index, pass_size - 1u));
}
