// The GELU activation of a neural network, by its usual approximation.
@group(0) @binding(0) var<storage, read_write> activations: array<f32>;

fn gelu(x: f32) -> f32 {
    let inner = 0.7978846 * (x + 0.044715 * x * x * x);
    let gate = 1.0 + tanh(inner);
    return 0.5 * x * gate;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&activations) {
        activations[id.x] = gelu(activations[id.x]);
    }
}
