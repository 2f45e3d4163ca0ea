// A frame of an animation, from a sheet with `columns` frames in each row.
struct Sheet { columns: f32, rows: f32 }
@group(0) @binding(0) var<uniform> sheet: Sheet;
@group(0) @binding(1) var<uniform> view: mat4x4f;
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

fn frame_uv(frame: f32, corner: vec2f) -> vec2f {
    let row = floor(frame / sheet.columns);
    let column = frame - row * sheet.columns;
    return vec2f((column + corner.x) / sheet.columns, (row + corner.y) / sheet.rows);
}

@vertex
fn main(@location(0) place: vec2f, @location(1) corner: vec2f, @location(2) frame: u32) -> Corner {
    return Corner(view * vec4f(place + corner, 0.0, 1.0), frame_uv(f32(frame), corner));
}
