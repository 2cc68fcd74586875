// hp_size is the number of a HistoPyramid's leaves in use.
//
// Defines: HP_COUNTED, if given, reads it from an array.

#include "gl/array.glsl"

#ifdef HP_COUNTED
ARRAY(rg32ui) hp_counter;
#define hp_size fetch(hp_counter, 0u).x
#else
uniform uint hp_size;
#endif
