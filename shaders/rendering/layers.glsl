// Order-independent transparency in one pass.
//
// The nearest layer at each pixel is exact: each channel is packed below its nearness in a float,
// and blending keeps the greatest. The layers behind it are averaged with weights by depth, as in
// McGuire and Bavoil, "Weighted Blended Order-Independent Transparency" (2013).

const float MAX_NEARNESS = 4194303.0;  // 22 bits
const uint LEAST_NORMAL = 0x00800000u;  // drivers flush smaller floats to zero

// The layers behind hide at most as much as this many typical ones. Soft tissue has dozens.
const float MAX_LAYERS_BEHIND = 2.0;

uniform sampler2D sums, nearest_layers, optical_depths;
uniform vec2 fading;  // a layer's weight is exp2(fading.x * nearness + fading.y)

struct Layer {
    vec4 paint;  // in steps of 1/255
    float nearness;  // a whole number
};

vec4 packed_layer(Layer layer) {
    uvec4 bytes = uvec4(255.0 * layer.paint + 0.5);
    return uintBitsToFloat(LEAST_NORMAL + (uint(layer.nearness) << 8 | bytes));
}

Layer unpacked_layer(vec4 keys) {
    uvec4 bits = max(floatBitsToUint(keys), LEAST_NORMAL) - LEAST_NORMAL;
    return Layer(vec4(bits & 255u) / 255.0, float(bits.a >> 8));
}

// Optical depths add where transmittances would multiply. The squares give a typical layer's depth.
vec2 optical_depth(Layer layer) {
    float depth = -log2(1.0 - min(layer.paint.a, 0.999));
    return vec2(depth, depth * depth);
}

vec4 weighted(Layer layer) {
    float weight = optical_depth(layer).x * exp2(min(fading.x * layer.nearness + fading.y, 0.0));
    return weight * vec4(layer.paint.rgb, 1.0);
}

// Returns all the layers as one colour, with premultiplied alpha.
vec4 layers_at(ivec2 texel) {
    vec2 moments = texelFetch(optical_depths, texel, 0).xy;
    vec4 seen = vec4(0.0);
    for (int once = 0; once < int(moments.x > 0.0); once++) {  // llvmpipe would not skip an `if`
        Layer nearest = unpacked_layer(texelFetch(nearest_layers, texel, 0));
        vec4 others = max(texelFetch(sums, texel, 0) - weighted(nearest), 0.0);
        vec2 behind = max(moments - optical_depth(nearest), 0.0);
        float depth = min(behind.x, MAX_LAYERS_BEHIND * behind.y / max(behind.x, 1e-6));
        seen = (1.0 - exp2(-depth)) * vec4(min(others.rgb / max(others.a, 1e-12), 1.0), 1.0);
        seen = mix(seen, vec4(nearest.paint.rgb, 1.0), nearest.paint.a);
    }
    return seen;
}
