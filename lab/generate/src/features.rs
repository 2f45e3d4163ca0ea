//! The parts of the language that a program may switch on. Operations have theirs in `tables/`.

macro_rules! features {
    ($($name:ident $percent:literal,)* ; $($hazard:ident $often:literal,)*) => {
        /// A part of the language.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Feature { $($name,)* $($hazard,)* }

        /// Each feature, with the percentage of programs that have it.
        pub const FEATURES: &[(Feature, usize)] = &[$((Feature::$name, $percent),)*];

        /// The same for the features that only a program for FXC may have.
        pub const HAZARDS: &[(Feature, usize)] = &[$((Feature::$hazard, $often),)*];
    };
}

features! {
    // Types.
    Signed 70, Floats 55, Booleans 40, Vectors 65, Matrices 45, Arrays 40, Structs 40, Aliases 10,
    NestedArrays 25,
    // Module scope.
    Helpers 50, Privates 30, Uniforms 20, Storage 15, RuntimeArrays 40, ForeignNames 10,
    AnyOrder 15,
    // Expressions.
    Constants 35, Abstract 35, Extremes 25, DynamicIndices 60, Temporaries 30, Pointers 40,
    PointersToParts 40, PointerSugar 30, RoundedBranches 4,
    // Statements.
    If 70, Switch 40, For 40, While 25, Loop 35, Break 55, Continue 45, Return 40, Blocks 15,
    Locals 65, Shadowing 30, Phony 15,
    // Entry points.
    EntryPoint 22, Halves 15, Overrides 25, Workgroup 55, Atomics 40, Textures 40, Derivatives 45,
    Discard 35,
    // Each of these trips a known fault, which would hide others if it were common.
    LateBreak 5, ReturnFromSwitchInLoop 6, Unguarded 3, LayoutAttributes 8, UniformTwoRows 15,
    Unfolded 6, BracketedAssertions 5, AbstractElements 5, DynamicComponentWrites 10,
    ZeroValuesInLoops 30,
    ;
    // These break the rules that keep a program sound.
    DivergentEffects 75, UniformFlow 70, PixelFlow 85, OpenCounts 35, CountedWrites 35, LateSteps 25, Races 15,
    LastDiscard 8,
}
