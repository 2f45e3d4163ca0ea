// A line with gaps. A point with a NaN is moved onto its neighbour, so that the segment has no length.
@group(0) @binding(0) var<uniform> view: mat4x4f;

fn end_of_segment(point: vec3f, neighbour: vec3f) -> vec3f {
    let is_present = all(point == point);
    return select(neighbour, point, is_present);
}

@vertex
fn main(@location(0) point: vec3f, @location(1) neighbour: vec3f) -> @builtin(position) vec4f {
    return view * vec4f(end_of_segment(point, neighbour), 1.0);
}
