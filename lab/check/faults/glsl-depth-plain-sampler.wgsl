//! tool = "naga's GLSL back end"
//! summary = "A depth texture is declared for comparison even where it is sampled plainly, which does not compile."
//! rule = "`textureSample` takes a depth texture and a plain sampler."
//! workaround = "Bind the depths as a `texture_2d<f32>`."
//! runners = ["glsl-glslang"]
//! symptoms = ["refused"]
//! needs = ["texture_depth_2d or texture_depth_2d_array or texture_depth_cube or texture_depth_cube_array", "sampler"]
@group(0) @binding(0) var depths: texture_depth_2d;
@group(0) @binding(1) var nearest: sampler;
@fragment fn main() -> @location(0) vec4f { return vec4f(textureSample(depths, nearest, vec2f(0.3))); }
