// The indexed mode: a finished mesh, drawn in the ordinary way.

#include "marching_cubes/project.glsl"

in vec3 position, normal;

void main() {
    project(position, normal);
}
