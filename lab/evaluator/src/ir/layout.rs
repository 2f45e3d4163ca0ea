//! The names of the words in a buffer.

/// Where the parts of a value lie.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Its words have no names.
    #[default]
    Unnamed,
    /// It is one scalar of 32 bits.
    Word,
    /// What selects each part, such as `.x`, with the part's first byte.
    Parts(Vec<(String, u32, Layout)>),
    Array {
        stride: u32,
        length: usize,
        element: Box<Layout>,
    },
}

impl Layout {
    /// What selects the scalar at a byte, such as `.view[1].x`.
    pub(crate) fn path(&self, byte: u32) -> Option<String> {
        match self {
            Self::Unnamed => None,
            Self::Word => (byte == 0).then(String::new),
            Self::Parts(parts) => parts.iter().find_map(|(step, start, part)| {
                let rest = part.path(byte.checked_sub(*start)?)?;
                Some(format!("{step}{rest}"))
            }),
            Self::Array { stride, length, element } => {
                let index =
                    byte.checked_div(*stride).filter(|&index| (index as usize) < *length)?;
                Some(format!("[{index}]{}", element.path(byte % stride)?))
            }
        }
    }
}
