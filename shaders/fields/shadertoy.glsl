// Stand-ins for Shadertoy's inputs, in a pass that has no pixels and no textures.
//
// This header precedes the shader. Its names are then renamed in both, so they can replace GLSL's
// built-ins. Any that the shader defines itself, or does not use, is removed.

uniform float iTime;
uniform float iGlobalTime;  // iTime's old name
uniform float time;

vec3 iResolution = vec3(1280.0, 720.0, 1.0);
vec4 iMouse = vec4(0.0);
vec4 iDate = vec4(2000.0, 0.0, 1.0, 0.0);
int iFrame = 0;
float iTimeDelta = 1.0 / 60.0;
float iFrameRate = 60.0;
float iSampleRate = 44100.0;
float iChannelTime[4] = float[](0.0, 0.0, 0.0, 0.0);
vec3 iChannelResolution[4] = vec3[](vec3(256.0), vec3(256.0), vec3(256.0), vec3(256.0));
#define HW_PERFORMANCE 0
#define GL_ES 1

vec4 gl_FragCoord = vec4(640.5, 360.5, 0.5, 1.0);
vec4 gl_FragColor = vec4(0.0);
bool discard = false;

// Derivatives are not zero, since shaders divide by them.
#define dFdx(value) (0.0 * (value) + 0.001)
#define dFdy(value) (0.0 * (value) + 0.001)
#define fwidth(value) (0.0 * (value) + 0.002)

// A shader does not say whether a channel is 2D, 3D or a cube map, so one type serves for all.
// Every channel reads as black, like an unbound one.
struct sampler2D { int channel; };
#define sampler3D sampler2D
#define samplerCube sampler2D

const sampler2D iChannel0 = sampler2D(0);
const sampler2D iChannel1 = sampler2D(1);
const sampler2D iChannel2 = sampler2D(2);
const sampler2D iChannel3 = sampler2D(3);

vec4 texture(sampler2D channel, vec2 at) { return vec4(0.0); }
vec4 texture(sampler2D channel, vec3 at) { return vec4(0.0); }
vec4 texture(sampler2D channel, vec2 at, float bias) { return vec4(0.0); }
vec4 texture(sampler2D channel, vec3 at, float bias) { return vec4(0.0); }
#define texture2D texture
#define textureCube texture
#define textureLod(channel, at, lod) vec4(0.0)
#define texture2DLodEXT textureLod
#define textureCubeLodEXT textureLod
#define textureGrad(channel, at, across, up) vec4(0.0)
#define textureProj(channel, at) vec4(0.0)
#define textureOffset(channel, at, offset) vec4(0.0)
#define textureLodOffset(channel, at, lod, offset) vec4(0.0)
#define texelFetch(channel, at, lod) vec4(0.0)
#define texelFetchOffset(channel, at, lod, offset) vec4(0.0)
#define textureSize(channel, lod) ivec2(256)
