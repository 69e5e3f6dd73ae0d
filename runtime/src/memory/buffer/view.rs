//! All that `Buffer` and `Array` have in common. They differ only in how an item is found.

/// Implements it for a struct with the fields `request` and `len`, and a constructor `new`.
macro_rules! view {
    ($name:ident $(, $shown:ident)?) => {
        impl<T: Element> $crate::api::FromPython<'_> for $name<T> {
            const TYPE_HINT: $crate::api::TypeHint = $crate::api::TypeHint::new("typing_extensions.Buffer");

            fn from_python(object: &Object<'_>) -> Result<Self> {
                Self::new(Request::of(object)?, object)
            }
        }

        impl<T: Element> $name<T> {
            /// The number of items, in all dimensions together.
            #[inline]
            pub fn len(&self) -> usize {
                self.len
            }

            /// Whether there are no items.
            pub fn is_empty(&self) -> bool {
                self.len == 0
            }

            /// The length of each dimension. A scalar has none.
            #[inline]
            pub fn shape(&self) -> &[usize] {
                self.request.shape()
            }

            /// This view if it has that shape, or else a `ValueError` that names both.
            pub fn require_shape(self, shape: &[usize]) -> Result<Self> {
                if self.shape() == shape {
                    return Ok(self);
                }
                Err(Error::value_error(format!(
                    "expected a buffer of shape {shape:?}, got one of shape {:?}",
                    self.shape()
                )))
            }

            /// Whether writing through this view is refused. Another view may still be writable.
            #[inline]
            pub fn is_read_only(&self) -> bool {
                self.request.is_read_only()
            }

            /// The address of the item whose indices are all zero, valid while this view lives. With
            /// a negative stride other items lie before it. It may be null if there are no items.
            #[inline]
            pub fn as_ptr(&self) -> *mut T {
                self.request.view().buf.cast()
            }
        }

        impl<T: Element> std::fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("item", &format_args!("{}", T::NAME))
                    .field("shape", &self.shape())
                    $(.field(stringify!($shown), &self.$shown))?
                    .field("read_only", &self.is_read_only())
                    .finish()
            }
        }
    };
}
pub(super) use view;
