// This follows a scene's code, so that ours need not declare `color`, which is a name that it uses too.

vec3 mc_own_color(vec3 mc_at) {
    return color(mc_at);
}
