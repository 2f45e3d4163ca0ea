// broken: reduce
@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;
@compute @workgroup_size(1)
fn reduce() {
    var sum = 0.0;
    var lost = 0.0;
    for (var i = 0u; i < arrayLength(&input); i++) {
        let y = input[i] - lost;
        let t = sum + y;
        lost = (t - sum) - y; //~ error-term
        sum = t;
    }
    output[0] = sum;
}
