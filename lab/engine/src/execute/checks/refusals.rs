//! Lets another translator answer for the faults that stop the reference.
//!
//! The reference always uses the built-in naga, and no runner is asked about a shader that it
//! refuses. So a release that mends such a fault, or brings one back, would look no different.

use fp64_lab_check::{KnownFault, Unit};
use fp64_lab_kernel::{Backend, Fault, Kernel, Stage};
use fp64_lab_results::{Cause, Cell, Symptom};
use fp64_lab_runners::Translator;
use fp64_lab_translate::Layout;

/// The reference's `cell` of a fault, as it is with `translator` in place of the built-in naga.
pub fn through(translator: &Translator, fault: &KnownFault, unit: &Unit, cell: Cell) -> Cell {
    let is_refusal = !fault.header.signature.symptoms.contains(&Symptom::WrongValue);
    if !is_refusal || matches!(translator, Translator::BuiltIn(_)) {
        return cell;
    }
    let translate = |translator: &Translator| {
        if unit.is_parsed() {
            return unit.translate(translator, Backend::Spirv.into());
        }
        let (kernel, stage) = (Kernel::over(&fault.wgsl), Stage::Compute);
        let (wgsl, entry_point) = (kernel.wgsl(stage), kernel.entry_point(stage));
        translator.translate_text(&wgsl, &entry_point, stage, Backend::Spirv.into())
    };
    let (name, built_in) = (translator.name(), Translator::BuiltIn(Layout::default()));
    match (translate(&built_in), translate(translator)) {
        (Err(_), Ok(_)) => Cell::accepted(cell.id(), name),
        (Ok(_), Err(why @ Fault::Untranslated(_))) => {
            Cell::without_answer(cell.id(), Cause::Refused, format!("is refused by {name}: {why}"))
        }
        (Ok(_), Err(why @ (Fault::Panicked(_) | Fault::Crashed { .. }))) => {
            Cell::without_answer(cell.id(), Cause::Crashed, format!("crashes {name}: {why}"))
        }
        _ => cell,
    }
}
