// Long 1D arrays, wrapped into the rows of 2D textures.

ivec2 array_texel(uint index) {
    return ivec2(index & 16383u, index >> 14);
}

uvec4 fetch(usampler2D array, uint index) {
    return texelFetch(array, array_texel(index), 0);
}
