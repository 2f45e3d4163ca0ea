//! Functions of whole vectors and matrices. Sums run from the left and nothing is fused.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::{Lowerer, parse::Instruction, shape::ShapeKind};
use crate::error::Result;
use crate::ir::{Binary, Builder, Unary, Value};

/// Columns, or rows, of equal length.
type Matrix = Vec<Vec<Value>>;

impl Lowerer<'_> {
    pub(super) fn product(&mut self, product: &Instruction) -> Result<Option<Vec<Value>>> {
        let columns = |operand| self.columns(product, operand);
        let (rows, columns) = match product.opcode() {
            Op::Transpose => return Ok(Some(transpose(&columns(0)?).concat())),
            Op::Dot | Op::VectorTimesMatrix => (columns(0)?, columns(1)?),
            Op::MatrixTimesVector | Op::MatrixTimesMatrix => (transpose(&columns(0)?), columns(1)?),
            Op::OuterProduct => (transpose(&columns(0)?), transpose(&columns(1)?)),
            _ => return Ok(None),
        };
        self.begin_compound(product.name());
        let pairs = columns.iter().flat_map(|column| rows.iter().map(move |row| (row, column)));
        Ok(Some(pairs.map(|(row, column)| self.builder.dot(row, column)).collect()))
    }

    /// The columns of an operand. A vector is one column.
    fn columns(&self, user: &Instruction, operand: usize) -> Result<Matrix> {
        let data = self.data(user.word(operand)?)?;
        let rows = match &data.shape.kind {
            ShapeKind::Matrix(column, _) => column.scalars,
            ShapeKind::Vector(_, rows) => *rows,
            _ => return Err(user.malformed("needs a vector or a matrix")),
        };
        Ok(data.scalars.chunks(rows).map(<[Value]>::to_vec).collect())
    }

    /// The geometric and matrix functions of `GLSL.std.450`.
    pub(super) fn geometry(&mut self, call: &Instruction, op: Glsl) -> Result<Option<Vec<Value>>> {
        let operands = call.words_from(2).iter().map(|&id| Ok(self.data(id)?.scalars));
        let Ok(operands) = operands.collect::<Result<Vec<_>>>() else { return Ok(None) };
        if let Glsl::Determinant | Glsl::MatrixInverse = op {
            let matrix = self.columns(call, 2)?;
            if matrix.len() != matrix[0].len() {
                return Err(call.malformed("needs a square matrix"));
            }
            let determinant = self.builder.determinant(&matrix);
            return Ok(Some(match op {
                Glsl::Determinant => vec![determinant],
                _ => self.builder.inverse(&matrix, determinant),
            }));
        }
        let b = &mut self.builder;
        Ok(Some(match (op, &operands[..]) {
            (Glsl::Length, [x]) => vec![b.length(x)],
            (Glsl::Distance, [x, y]) => {
                let difference = b.pairwise(Binary::FSub, x, y);
                vec![b.length(&difference)]
            }
            (Glsl::Normalize, [x]) => {
                let length = b.length(x);
                b.pairwise(Binary::FDiv, x, &[length])
            }
            (Glsl::Cross, [x, y]) if x.len() == 3 && y.len() == 3 => [(1, 2), (2, 0), (0, 1)]
                .map(|(i, j)| b.determinant(&vec![vec![x[i], x[j]], vec![y[i], y[j]]]))
                .to_vec(),
            (Glsl::FaceForward, [normal, incident, reference]) => {
                let (facing, [zero]) =
                    (b.dot(reference, incident), b.floats_like(normal[0], [0.0]));
                let keep = b.binary(Binary::FLess, facing, zero);
                let oriented = normal.iter().map(|&x| {
                    let flipped = b.unary(Unary::FNegate, x);
                    b.select(keep, x, flipped)
                });
                oriented.collect()
            }
            (Glsl::Reflect, [incident, normal]) => {
                let along = b.dot(normal, incident);
                let twice = b.scale(along, 2.0);
                let bounce = b.pairwise(Binary::FMul, normal, &[twice]);
                b.pairwise(Binary::FSub, incident, &bounce)
            }
            (Glsl::Refract, [incident, normal, ratio]) => b.refract(incident, normal, ratio[0]),
            _ => return Ok(None),
        }))
    }
}

impl Builder {
    /// Combines each of `left` with its partner in `right`, or with its only value.
    fn pairwise(&mut self, op: Binary, left: &[Value], right: &[Value]) -> Vec<Value> {
        left.iter().zip(right.iter().cycle()).map(|(&x, &y)| self.binary(op, x, y)).collect()
    }

    pub(super) fn dot(&mut self, x: &[Value], y: &[Value]) -> Value {
        let products = self.pairwise(Binary::FMul, x, y);
        self.reduce(Binary::FAdd, &products)
    }

    fn length(&mut self, x: &[Value]) -> Value {
        if let [scalar] = *x {
            return self.unary(Unary::FAbs, scalar);
        }
        let square = self.dot(x, x);
        self.unary(Unary::Sqrt, square)
    }

    fn refract(&mut self, incident: &[Value], normal: &[Value], ratio: Value) -> Vec<Value> {
        let [zero, one] = self.floats_like(ratio, [0.0, 1.0]);
        let cosine = self.dot(normal, incident);
        let [cosine_squared, ratio_squared] = [cosine, ratio].map(|x| self.dot(&[x], &[x]));
        let sine_squared = self.binary(Binary::FSub, one, cosine_squared);
        let bent = self.binary(Binary::FMul, ratio_squared, sine_squared);
        let k = self.binary(Binary::FSub, one, bent);
        let root = self.unary(Unary::Sqrt, k);
        let scaled_cosine = self.binary(Binary::FMul, ratio, cosine);
        let depth = self.binary(Binary::FAdd, scaled_cosine, root);
        let along = self.pairwise(Binary::FMul, incident, &[ratio]);
        let across = self.pairwise(Binary::FMul, normal, &[depth]);
        let reflected = self.binary(Binary::FLess, k, zero);
        let refracted = self.pairwise(Binary::FSub, &along, &across);
        refracted.into_iter().map(|x| self.select(reflected, zero, x)).collect()
    }

    /// By cofactors of the first column.
    fn determinant(&mut self, matrix: &Matrix) -> Value {
        if matrix.len() == 1 {
            return matrix[0][0];
        }
        let mut total = Value::FALSE;
        for (row, &entry) in matrix[0].iter().enumerate() {
            let minor = self.determinant(&without(matrix, 0, row));
            let term = self.binary(Binary::FMul, entry, minor);
            let op = if row % 2 == 0 { Binary::FAdd } else { Binary::FSub };
            total = if row == 0 { term } else { self.binary(op, total, term) };
        }
        total
    }

    fn inverse(&mut self, matrix: &Matrix, determinant: Value) -> Vec<Value> {
        let size = matrix.len();
        let entries = (0..size * size).map(|entry| {
            let (column, row) = (entry / size, entry % size);
            let minor = self.determinant(&without(matrix, row, column));
            let is_even = (row + column) % 2 == 0;
            let cofactor = if is_even { minor } else { self.unary(Unary::FNegate, minor) };
            self.binary(Binary::FDiv, cofactor, determinant)
        });
        entries.collect()
    }
}

fn transpose(matrix: &Matrix) -> Matrix {
    (0..matrix[0].len()).map(|row| matrix.iter().map(|column| column[row]).collect()).collect()
}

fn without(matrix: &Matrix, column: usize, row: usize) -> Matrix {
    let mut rest = matrix.clone();
    rest.remove(column);
    for column in &mut rest {
        column.remove(row);
    }
    rest
}
