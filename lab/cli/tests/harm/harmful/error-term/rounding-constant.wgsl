// Snaps a point to a grid. Adding 1.5 * 2^23 leaves no bits for a fraction.
fn snap(point: vec2f, spacing: f32) -> vec2f {
    let cells = point / spacing;
    let whole = (cells + 12582912.0) - 12582912.0;
    return whole * spacing;
}
