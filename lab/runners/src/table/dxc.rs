//! naga's HLSL through Microsoft's DXC, whose DXIL then runs on the evaluator.

use fp64_lab_fxc::Product;
use fp64_lab_translate::Dialect;

use super::fxc::{self, Route};
use crate::Row;

/// The user's own copy of DXC, which is found and run as FXC is.
pub(super) const ROW: Row = Row {
    remedy: "give --dxc or FP64_LAB_DXC the path of a 64-bit dxcompiler.dll; except on Windows, \
             also install Wine and MinGW, such as Debian's wine64 and gcc-mingw-w64-x86-64-win32",
    find: |_, target, tools| ROUTE.find(target, tools),
    ..fxc::ROW
};

const ROUTE: Route = Route {
    product: Product::Dxc,
    dialect: Dialect::Hlsl6,
    admit: |_| Ok(()),
    lower: |listing| Ok(fp64_lab_dxc::lower(listing)?),
    lower_entry_point: |listing, job| Ok(fp64_lab_dxc::lower_entry_point(listing, job)?),
};
