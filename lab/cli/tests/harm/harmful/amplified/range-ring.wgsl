// The distance in metres between two places on the Earth, from their latitudes and longitudes in radians.
fn metres_between(from_place: vec2f, to_place: vec2f) -> f32 {
    let along_axis = sin(from_place.x) * sin(to_place.x);
    let across_axis = cos(from_place.x) * cos(to_place.x) * cos(to_place.y - from_place.y);
    return 6371000.0 * acos(clamp(along_axis + across_axis, -1.0, 1.0));
}
