// How far the Earth's surface falls below a level line, in metres, at a distance in metres.
float drop(float metres) {
    float angle = metres / 6371000.0;
    return 6371000.0 * (1.0 - cos(angle));
}
