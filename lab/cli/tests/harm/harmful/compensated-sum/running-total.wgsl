// The running total of a ledger, with what each addition loses carried into the next.
@group(0) @binding(0) var<storage, read> amounts: array<f32>;
@group(0) @binding(1) var<storage, read_write> totals: array<f32>;
struct Tally { sum: f32, owed: f32 }

fn include(tally: ptr<function, Tally>, amount: f32) {
    let due = amount + (*tally).owed;
    let before = (*tally).sum;
    (*tally).sum += due;
    (*tally).owed = due + (before - (*tally).sum);
}

@compute @workgroup_size(1)
fn main() {
    var tally = Tally(0.0, 0.0);
    let count = min(arrayLength(&amounts), arrayLength(&totals));
    for (var row = 0u; row < count; row++) {
        include(&tally, amounts[row]);
        totals[count - 1u - row] = tally.sum;
    }
}
