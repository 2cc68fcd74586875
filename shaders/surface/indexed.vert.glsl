// The indexed mode: a finished mesh, drawn in the ordinary way.

#include "surface/project.glsl"

in vec3 position, normal;

void main() {
    project(position, normal);
}
