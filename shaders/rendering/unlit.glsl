// Opaque things have an alpha of 1. This one marks those that ambient occlusion must not darken.
const float UNLIT = 254.0 / 255.0;
