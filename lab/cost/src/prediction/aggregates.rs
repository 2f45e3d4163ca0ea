//! Shaders of a few statements, which are slow because of the size of the values that they use.

use fp64_lab_kernel::Language;

use super::specimen::Specimen;

/// The vectors in a struct that is written whole.
const WRITTEN_VECTORS: [u32; 7] = [32, 48, 64, 100, 128, 160, 240];
/// The length of a constant table, and the lookups in it.
const LOOKUPS: [(u32, u32); 4] = [(256, 30), (512, 60), (512, 200), (1500, 40)];
/// The structs, each with a matrix, in a uniform block.
const BLOCK_STRUCTS: [u32; 4] = [120, 240, 360, 500];

pub(super) fn specimens() -> Vec<Specimen> {
    let (writes, tables) = (WRITTEN_VECTORS.map(write), LOOKUPS.map(table));
    writes.into_iter().chain(tables).chain(BLOCK_STRUCTS.map(block)).collect()
}

fn write(vectors: u32) -> Specimen {
    let text = format!(
        "struct Record {{ list: array<vec4f, {vectors}> }}
        @group(0) @binding(0) var<storage> old: array<Record>;
        @group(0) @binding(1) var<storage, read_write> records: array<Record>;
        @compute @workgroup_size(64) fn calibrated(@builtin(global_invocation_id) id: vec3u) {{
            records[id.x] = old[id.y];
        }}"
    );
    Specimen::new(format!("write-{vectors}"), Language::Wgsl, text)
}

fn table((length, lookups): (u32, u32)) -> Specimen {
    let entries: String = (0..length).map(|at| format!("{},", at * 7919 % length)).collect();
    let library = format!("const TABLE = array<u32, {length}>({entries});");
    let lookup = |k| format!("v.x += f32(TABLE[u32(v.x) ^ {k}u]);");
    let body: String = (0..lookups).map(lookup).collect();
    Specimen::compute(format!("table-{length}-{lookups}"), &library, &body)
}

fn block(structs: u32) -> Specimen {
    let text = format!(
        "#version 300 es
        precision highp float;
        struct Part {{ vec4 tint; mat4 pose; }};
        layout(std140) uniform Parts {{ Part parts[{structs}]; }};
        in vec4 place; out vec4 colour;
        void main() {{ Part part = parts[int(place.x)]; colour = part.pose * place * part.tint; }}"
    );
    Specimen::new(format!("block-{structs}.frag"), Language::Glsl, text)
}
