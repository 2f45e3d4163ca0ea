// broken: skip_missing
// A mean that leaves out samples marked as missing by a NaN.
fn skip_missing(raw: vec3u) -> f32 {
    let samples = bitcast<vec3f>(raw);
    var total = 0.0;
    var count = 0.0;
    for (var k = 0; k < 3; k++) {
        let s = samples[k];
        if s != s { continue; } //~ nan-test
        total += s;
        count += 1.0;
    }
    return total / count;
}
