export const more = `
#if SIGNED
fn minus(a: vec2f) -> vec2f { return -a; }
#endif
`;
