// A tile of a planet's surface. Its origin and the camera are each a coarse and a fine part.
struct Camera { coarse: vec3f, fine: vec3f, clip_from_view: mat4x4f }
struct Tile { coarse: vec3f, fine: vec3f, size: f32 }
@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> tile: Tile;

fn from_camera(local: vec3f) -> vec3f {
    let far = tile.coarse - camera.coarse;
    let near = tile.fine - camera.fine;
    return (far + near) + local * tile.size;
}

@vertex
fn main(@location(0) local: vec3f) -> @builtin(position) vec4f {
    return camera.clip_from_view * vec4f(from_camera(local), 1.0);
}
