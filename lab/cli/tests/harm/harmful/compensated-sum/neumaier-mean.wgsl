// The mean of a column of a table, by Neumaier's sum.
@group(0) @binding(0) var<storage, read> column: array<f32>;
@group(0) @binding(1) var<storage, read_write> mean: f32;

@compute @workgroup_size(1)
fn main() {
    let count = arrayLength(&column);
    var total = 0.0;
    var correction = 0.0;
    for (var row = 0u; row < count; row++) {
        let value = column[row];
        let next = total + value;
        if abs(total) >= abs(value) {
            correction += (total - next) + value;
        } else {
            correction += (value - next) + total;
        }
        total = next;
    }
    mean = (total + correction) / f32(count);
}
