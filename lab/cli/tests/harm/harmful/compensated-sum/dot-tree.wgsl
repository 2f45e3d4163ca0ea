// A dot product that a workgroup adds up as a tree, with each sum's rounding error kept beside it.
@group(0) @binding(0) var<storage, read> left: array<f32>;
@group(0) @binding(1) var<storage, read> right: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: f32;
var<workgroup> sums: array<f32, 32>;
var<workgroup> errors: array<f32, 32>;

@compute @workgroup_size(32)
fn main(@builtin(local_invocation_index) lane: u32) {
    sums[lane] = left[lane] * right[lane];
    errors[lane] = 0.0;
    workgroupBarrier();
    for (var span = 16u; span > 0u; span /= 2u) {
        if lane < span {
            let mine = sums[lane];
            let other = sums[lane + span];
            let both = mine + other;
            let taken = both - mine;
            let slip = (mine - (both - taken)) + (other - taken);
            sums[lane] = both;
            errors[lane] += errors[lane + span] + slip;
        }
        workgroupBarrier();
    }
    if lane == 0u { product = sums[0] + errors[0]; }
}
