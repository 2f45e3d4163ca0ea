// The sun in a sky. At its centre, the cosine can round to more than 1.
struct Sun { direction: vec3f, radius: f32, colour: vec3f }
@group(0) @binding(0) var<uniform> sun: Sun;

fn brightness(ray: vec3f) -> f32 {
    let cosine = dot(normalize(ray), normalize(sun.direction));
    let angle = acos(cosine);
    return exp(-angle / sun.radius);
}

@fragment
fn main(@location(0) ray: vec3f) -> @location(0) vec4f {
    return vec4f(sun.colour * brightness(ray), 1.0);
}
