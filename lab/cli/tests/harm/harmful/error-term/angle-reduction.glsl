// Takes whole turns off an angle, by Cody and Waite's method: 2 pi is in three parts.
float reduced(float angle) {
    float turns = floor(angle * 0.15915494 + 0.5);
    return ((angle - turns * 6.28125) - turns * 0.0019350052) - turns * 3.0199160e-7;
}
