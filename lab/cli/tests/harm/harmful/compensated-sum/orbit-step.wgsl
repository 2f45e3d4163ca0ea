// Many small steps of a body that is far from the origin. What a step loses is carried to the next.
struct Body { position: vec4f, carry: vec4f, velocity: vec4f }
@group(0) @binding(0) var<storage, read> clock: vec2f;
@group(0) @binding(1) var<storage, read_write> bodies: array<Body>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&bodies) { return; }
    var body = bodies[id.x];
    for (var tick = 0; tick < 32; tick++) {
        body.velocity *= 1.0 - clock.y * clock.x;
        let stride = body.velocity * clock.x + body.carry;
        let moved = body.position + stride;
        body.carry = stride - (moved - body.position);
        body.position = moved;
    }
    bodies[id.x] = body;
}
