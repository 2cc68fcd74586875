// Defines: TALLY is 1 where blending adds up the points.

flat in uvec4 value;

#if TALLY
out vec4 texel;
void main() { texel = vec4(1.0); }
#else
out uvec4 texel;
void main() { texel = value; }
#endif
