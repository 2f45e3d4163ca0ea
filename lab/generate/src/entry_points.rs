//! Programs with one compute, vertex or fragment entry point.

use crate::features::Feature;
use crate::generator::{Effect, Generator, Kind, Variable};
use crate::tables::{Row, TEXTURES};
use crate::templates::Time;
use crate::types::{Home, I32, Scalar, Type, U32};

/// The workgroups that do anything, however many the lab dispatches.
const WORKGROUPS: usize = 2;
const VEC4F: Type = Type::Vector(Scalar::F32, 4);
/// The atomic operations whose order does not matter to the final value.
const COMMUTING: &str = "Add Sub Max Min And Or Xor";
const DERIVATIVES: &str =
    "dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Compute,
    Vertex,
    Fragment,
}

impl Generator<'_> {
    /// Writes a module whose entry point is `main`.
    pub fn entry_point(&mut self) {
        self.shared_numbers();
        self.module_scope();
        self.open_function();
        let heading = match self.random.below(7) {
            3 if self.is_for_fxc => self.drawn(Stage::Fragment),
            0..=3 => self.compute(),
            4 => self.drawn(Stage::Vertex),
            _ => self.drawn(Stage::Fragment),
        };
        self.close_function(&heading);
    }

    fn add_effect(&mut self, template: String, ty: &Type, needs_uniformity: bool) {
        self.effects.push(Effect { template, ty: ty.clone(), needs_uniformity });
    }

    /// The body, after which private and workgroup variables are added into the outputs.
    fn entry_statements(&mut self, stage: Stage) {
        if self.has(Feature::Textures) {
            self.texture(stage);
        }
        // After a `return` that only some invocations take, control flow is never uniform again.
        self.context.may_return = self.has(Feature::DivergentEffects)
            || self.effects.iter().all(|effect| !effect.needs_uniformity);
        self.context.may_discard = stage == Stage::Fragment;
        self.main_statements();
        let is_unseen = |own: &Variable| matches!(own.kind, Kind::Memory("private" | "workgroup"));
        let unseen: Vec<_> = self.variables.iter().filter(|own| is_unseen(own)).cloned().collect();
        for variable in self.variables.iter_mut().filter(|own| is_unseen(own)) {
            variable.kind = Kind::Value;
        }
        for variable in unseen {
            self.absorb((variable.text, variable.ty), usize::MAX);
        }
        self.last_discard();
    }

    fn compute(&mut self) -> String {
        let [x, y, z] = self.random.pick(&[[2, 1, 1], [4, 1, 1], [2, 2, 1], [1, 3, 2], [8, 1, 1]]);
        let count = x * y * z;
        self.line(format!("if group.x >= {WORKGROUPS}u || group.y + group.z > 0u {{ return; }}"));
        self.line(format!("let slot = group.x * {count}u + index;"));
        "slot".clone_into(&mut self.body.anchor);
        "return;".clone_into(&mut self.body.exit);
        self.declare_fixed("slot", &U32, Kind::Input);
        let id = self.random.word("local_invocation_id global_invocation_id");
        self.declare_fixed("id", &Type::Vector(Scalar::U32, 3), Kind::Input);

        let mut types = vec![U32, self.buffer_type(Home::Storage)];
        types.extend((self.has(Feature::Floats) || self.has(Feature::Textures)).then_some(VEC4F));
        for ty in types {
            let name = self
                .resource("<storage, read_write>", &format!("array<{ty}, {}>", count * WORKGROUPS));
            self.declare_fixed(&format!("{name}[slot]"), &ty, Kind::Memory("storage"));
            if self.sometimes(Feature::Races, 25) {
                self.add_effect(format!("{name}[group.x] = {name}[slot];"), &ty, true);
            }
            if self.sometimes(Feature::Workgroup, 20) {
                self.add_effect(
                    between("storageBarrier", &format!("{name}[slot ^ 1u]")),
                    &ty,
                    true,
                );
            }
        }
        // With this, a shader changes something even if it takes none of its branches.
        self.absorb(("(slot + 1u)".to_owned(), U32), usize::MAX);
        if self.has(Feature::Workgroup) {
            self.workgroup_memory(count);
        }
        if self.has(Feature::Atomics) {
            self.atomics(count);
        }
        self.entry_statements(Stage::Compute);
        format!(
            "@compute @workgroup_size({x}, {y}, {z})\nfn main(@builtin(local_invocation_index) index: \
             u32, @builtin(workgroup_id) group: vec3u, @builtin({id}) id: vec3u)"
        )
    }

    fn workgroup_memory(&mut self, count: usize) {
        let (name, ty) = (self.fresh_name("w"), self.any_type());
        self.items.push(format!("var<workgroup> {name}: array<{ty}, {count}>;"));
        let own = self.declare_fixed(&format!("{name}[index]"), &ty, Kind::Memory("workgroup"));
        self.assign_to(|variable| variable.root == own.root);
        let read = match self.random.chance(70) {
            true => between(
                "workgroupBarrier",
                &format!("{name}[(index + {}u) % {count}u]", self.random.between(1, 3)),
            ),
            false => {
                format!("let %v = workgroupUniformLoad(&{name}[{}]);", self.random.below(count))
            }
        };
        self.add_effect(read, &ty, true);
        if self.sometimes(Feature::Races, 60) {
            self.add_effect(format!("{name}[0] = {name}[index];"), &ty, true);
        }
    }

    fn atomics(&mut self, count: usize) {
        let ty = self.random.pick(&[U32, I32]);
        // Each invocation has an atomic of its own, and they all share the last.
        let shared = count * WORKGROUPS;
        let array = format!("array<atomic<{ty}>, {}>", shared + 1);
        let update = format!("atomic{}", self.random.word(COMMUTING));
        let name = if self.random.chance(50) {
            let name = self.resource("<storage, read_write>", &array);
            self.add_effect(format!("{update}(&{name}[{shared}], $T1);"), &ty, false);
            name
        } else {
            let name = self.fresh_name("w");
            self.items.push(format!("var<workgroup> {name}: {array};"));
            let read = between("workgroupBarrier", &format!("atomicLoad(&{name}[{shared}])"));
            self.add_effect(format!("{update}(&{name}[{shared}], $T1); ¶ {read}"), &ty, true);
            name
        };
        let own = format!("&{name}[slot]");
        let change = match self.random.below(6) {
            0 => format!("atomicStore({own}, $T1); ¶ let %v = atomicLoad({own});"),
            1 => format!("let %v = atomicExchange({own}, $T1);"),
            2 => format!("let %v = atomicCompareExchangeWeak({own}, $T1:l, $T1).old_value;"),
            _ => format!(
                "let %v = atomic{}({own}, $T1) + atomicLoad({own});",
                self.random.word(COMMUTING)
            ),
        };
        self.add_effect(change, &ty, false);
    }

    /// A vertex or fragment shader.
    fn drawn(&mut self, stage: Stage) -> String {
        let parameters = self.stage_inputs(stage);
        if stage == Stage::Fragment {
            self.pixel_number();
        }
        let mut outputs = vec![("@location(0)".to_owned(), Type::Vector(Scalar::U32, 4))];
        if stage == Stage::Vertex {
            outputs[0].0 += " @interpolate(flat)";
            let ty = self.vector_type(Home::Storage);
            outputs.push((format!("@location(2){}", self.interpolation(&ty)), ty));
            let invariant = if self.random.chance(20) { " @invariant" } else { "" };
            outputs.push((format!("@builtin(position){invariant}"), VEC4F));
        } else {
            outputs.push(("@location(1)".to_owned(), VEC4F));
            if self.random.chance(20) {
                outputs.push(("@builtin(frag_depth)".to_owned(), Type::Vector(Scalar::F32, 1)));
            }
            if self.has(Feature::Derivatives) {
                let ty = Type::Vector(Scalar::F32, self.random.between(1, 4));
                self.add_effect(
                    format!("let %v = {}($TN);", self.random.word(DERIVATIVES)),
                    &ty,
                    true,
                );
            }
        }
        self.random.shuffle(&mut outputs);
        let (mut members, mut names) = (Vec::new(), Vec::new());
        for (attributes, ty) in outputs {
            let name = self.result_variable(&ty);
            members.push(format!("{attributes} {name}: {ty}"));
            names.push(name);
        }
        self.items.push(format!("struct Outputs {{ {} }}", members.join(", ")));
        self.body.exit = format!("return Outputs({});", names.join(", "));
        self.entry_statements(stage);
        let attribute = if stage == Stage::Vertex { "@vertex" } else { "@fragment" };
        format!("{attribute}\nfn main({parameters}) -> Outputs")
    }

    fn interpolation(&self, ty: &Type) -> &'static str {
        let choices = [
            " @interpolate(flat)",
            "",
            "",
            " @interpolate(perspective, centroid)",
            " @interpolate(linear)",
        ];
        if ty.has_floats() { self.random.pick(&choices) } else { choices[0] }
    }

    /// Declares the inputs, as parameters or in a structure, and gives the list of parameters.
    fn stage_inputs(&mut self, stage: Stage) -> String {
        let mut inputs = Vec::new();
        for (location, ty) in [(0, U32), (1, self.vector_type(Home::Storage)), (3, VEC4F)] {
            let how = if stage == Stage::Fragment { self.interpolation(&ty) } else { "" };
            inputs.push((format!("@location({location}){how}"), ty));
        }
        let built_in = match stage {
            Stage::Fragment => {
                [("position", VEC4F), ("front_facing", Type::Vector(Scalar::Bool, 1))]
            }
            _ => [("vertex_index", U32), ("instance_index", U32)],
        };
        let chosen = built_in.into_iter().filter(|_| self.random.chance(50));
        inputs.extend(chosen.map(|(name, ty)| (format!("@builtin({name})"), ty)));

        let prefix = self.random.pick(&["", "inputs."]);
        let mut list = Vec::new();
        for (attributes, ty) in inputs {
            let name = self.fresh_name("a");
            // Interpolation rounds.
            let kind = if stage == Stage::Fragment { Kind::Value } else { Kind::Input };
            let variable = self.declare_fixed(&format!("{prefix}{name}"), &ty, kind);
            if list.is_empty() {
                self.body.anchor = variable.text;
            }
            list.push(format!("{attributes} {name}: {ty}"));
        }
        self.random.shuffle(&mut list);
        if prefix.is_empty() {
            return list.join(", ");
        }
        self.items.push(format!("struct Inputs {{ {} }}", list.join(", ")));
        "inputs: Inputs".to_owned()
    }

    /// Declares a texture, with a few ways to use it.
    fn texture(&mut self, stage: Stage) {
        let is_usable = |row: &&Row| {
            (!row.is('f') || stage == Stage::Fragment) && (!row.is('c') || stage == Stage::Compute)
        };
        let weighted = TEXTURES.iter().flat_map(|group| std::iter::repeat_n(group, group.percent));
        let Some(group) = self.random.any(weighted) else { return };
        let mut rows: Vec<_> = group.rows.iter().filter(is_usable).collect();
        self.random.shuffle(&mut rows);
        let Some(channels) = rows.first().and_then(|row| self.random.any(row.vectors())) else {
            return;
        };
        let declared = self.fill(group.title, &channels, Time::Either, false, 0);
        let has_channels = |ty: &Type| ty.scalar() == channels.scalar();
        let uses =
            rows.into_iter().filter_map(|row| Some((row, row.vectors().find(has_channels)?)));
        let mut uses: Vec<_> = uses
            .take(3)
            .map(|(row, ty)| Effect {
                template: row.template.to_owned(),
                ty,
                needs_uniformity: row.is('u'),
            })
            .collect();
        for (mark, kind) in [("%t", &*declared), ("%s", "sampler"), ("%c", "sampler_comparison")] {
            if uses.iter().any(|effect| effect.template.contains(mark)) {
                let name = self.resource("", kind);
                for effect in &mut uses {
                    effect.template = effect.template.replace(mark, &name);
                }
            }
        }
        self.effects.extend(uses);
    }
}

/// Reads what another invocation wrote. The second barrier keeps its next write from racing.
fn between(barrier: &str, place: &str) -> String {
    format!("{barrier}(); ¶ let %v = {place}; ¶ {barrier}();")
}
