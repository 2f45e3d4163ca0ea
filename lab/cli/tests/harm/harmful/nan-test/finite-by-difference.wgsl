// One step of gradient descent, which leaves a weight alone if its gradient is NaN or infinite.
@group(0) @binding(0) var<storage, read> gradients: array<f32>;
@group(0) @binding(1) var<storage, read_write> weights: array<f32>;

fn updated(weight: f32, gradient: f32) -> f32 {
    let decayed = weight * 0.999;
    let is_finite = gradient - gradient == 0.0;
    return select(weight, decayed - 0.01 * gradient, is_finite);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&weights) {
        weights[id.x] = updated(weights[id.x], gradients[id.x]);
    }
}
