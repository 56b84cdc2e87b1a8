//! Named arrays with text beside them: what a stored model consists of.

use crate::error::{Result, refuse};
use std::collections::BTreeMap;

/// The numbers of a [`Tensor`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Single-precision floats.
    F32(Vec<f32>),
    /// Double-precision floats.
    F64(Vec<f64>),
    /// Indices.
    U32(Vec<u32>),
}

/// A row-major array.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// As many numbers as the shape's product.
    pub values: Values,
}

/// A type that a [`Tensor`] can hold.
pub trait Element: Sized {
    /// Wraps the numbers.
    fn wrap(values: Vec<Self>) -> Values;
    /// The numbers, if they are of this type and finite.
    fn unwrap(values: Values) -> Option<Vec<Self>>;
}

macro_rules! element {
    ($number:ty, $variant:ident) => {
        impl Element for $number {
            fn wrap(values: Vec<Self>) -> Values {
                Values::$variant(values)
            }

            fn unwrap(values: Values) -> Option<Vec<Self>> {
                let Values::$variant(values) = values else { return None };
                values.iter().all(|&value| f64::from(value).is_finite()).then_some(values)
            }
        }
    };
}
element!(f32, F32);
element!(f64, F64);
element!(u32, U32);

/// Tensors and texts, each by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Archive {
    /// The texts.
    pub metadata: BTreeMap<String, String>,
    /// The arrays.
    pub tensors: BTreeMap<String, Tensor>,
}

impl Archive {
    /// Stores `values` as a table of `width` columns.
    pub fn put<T: Element>(&mut self, name: &str, width: usize, values: Vec<T>) {
        let shape = vec![values.len() / width, width];
        self.tensors.insert(name.into(), Tensor { shape, values: T::wrap(values) });
    }

    /// The columns of a table, if there is one of that name.
    pub fn width(&self, name: &str) -> Option<usize> {
        self.tensors.get(name)?.shape.last().copied()
    }

    /// Removes a table of `width` columns and, if given, of `rows` rows.
    pub fn take<T: Element>(
        &mut self,
        name: &str,
        rows: Option<usize>,
        width: usize,
    ) -> Result<Vec<T>> {
        let Some(Tensor { shape, values }) = self.tensors.remove(name) else {
            refuse!("the tensor {name} is missing");
        };
        if shape.len() != 2 || shape[1] != width || rows.is_some_and(|rows| rows != shape[0]) {
            refuse!("the tensor {name} has the wrong shape {shape:?}");
        }
        let Some(values) = T::unwrap(values) else {
            refuse!("the tensor {name} has the wrong type, or numbers that are not finite");
        };
        Ok(values)
    }
}
